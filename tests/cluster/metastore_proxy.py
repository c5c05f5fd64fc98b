"""A proxy on loopback that reads the calls to a metastore, and can lose them or their answers."""

import contextlib
import socket
import socketserver
import threading

from hive_thrift import read_message

PASS, LOSE_CALL, LOSE_ANSWER, CUT_ANSWER, HOLD_CALL = "pass", "lose call", "lose answer", "cut answer", "hold call"


class Relay(socketserver.StreamRequestHandler):
    def handle(self):
        proxy = self.server
        upstream = socket.create_connection(("127.0.0.1", proxy.target))
        with contextlib.suppress(EOFError, ConnectionError), upstream, upstream.makefile("rb") as answers:
            while True:
                method, _, arguments, call = read_message(self.rfile)
                proxy.calls.append((method, arguments))
                fate = proxy.decide(len(proxy.calls), method)
                if fate == LOSE_CALL:
                    return
                if fate == HOLD_CALL:
                    proxy.holders.append(threading.current_thread())
                    proxy.released.wait()
                upstream.sendall(call)
                *_, answer = read_message(answers)
                if fate != PASS:
                    self.wfile.write(answer[: len(answer) // 2] if fate == CUT_ANSWER else b"")
                    return
                self.wfile.write(answer)


class Proxy(socketserver.ThreadingTCPServer):
    """`decide(number, method)` gives each call's fate. Held calls are released at the end of a `with` block."""

    def __init__(self, metastore, decide=lambda number, method: PASS):
        super().__init__(("127.0.0.1", 0), Relay)
        self.target, self.decide, self.calls = metastore.port, decide, []
        self.holders, self.released = [], threading.Event()
        self.uri = f"thrift://127.0.0.1:{self.server_address[1]}"
        self.arguments = ("--conf", f"hive.metastore.uris={self.uri}")
        threading.Thread(target=self.serve_forever, args=(0.02,)).start()

    def methods(self):
        return [method for method, _ in self.calls]

    def release(self):
        """Returns once the metastore has answered the held calls."""
        self.released.set()
        for holder in self.holders:
            holder.join()

    def __exit__(self, *_):
        self.release()
        self.shutdown()
        self.server_close()
