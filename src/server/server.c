/* server.c: accepting connections, each on a thread of its own. */
#include "server/server.h"

#include "base/os/peer_user.h"
#include "base/os/sockets.h"
#include "server/threads.h"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

enum {
    MAX_CONNECTIONS = 512,
    SWEEP_MILLISECONDS = 1000,
    KEEPALIVE_SECONDS = 30,
    KEEPALIVE_PROBES = 3,
    REFUSED_SECONDS = 2
};

typedef struct Peer {
    struct Server *server;
    int socket; /* -1 if the slot is free */
    ConnectionId connection;
} Peer;

typedef struct Server {
    Clients clients;
    Str token;
    pthread_mutex_t lock; /* over the peers */
    pthread_cond_t peer_left;
    Peer peers[MAX_CONNECTIONS];
    ConnectionId newest_connection;
} Server;

bool server_check_peer(const ServerConnection *connection, Error *err) {
    return peer_user_check_again(connection->process, err);
}

static void serve_peer(void *context) {
    Peer *peer = context;
    Server *server = peer->server;
    ServerConnection connection = {
        .clients = &server->clients, .id = peer->connection, .socket = peer->socket, .token = server->token};
    Error err;
    char refusal[ERROR_MESSAGE_SIZE];
    if (!server->token.data && !peer_user_check(peer->socket, &connection.process, &err)) {
        /* A client that is only disconnected tries again for ten minutes, so it is told why. It keeps no idle slot. */
        connection.refusal = str_from(error_message(&err, refusal));
        setsockopt(peer->socket, SOL_SOCKET, SO_RCVTIMEO, &(struct timeval){.tv_sec = REFUSED_SECONDS},
                   sizeof(struct timeval));
    }
    server->clients.front_end->serve(&connection);
    clients_disconnect(&server->clients, peer->connection);

    pthread_mutex_lock(&server->lock);
    close(peer->socket);
    peer->socket = -1;
    pthread_cond_broadcast(&server->peer_left);
    pthread_mutex_unlock(&server->lock);
}

static void accept_peer(Server *server, int listener) {
    int socket = os_accept(listener);
    if (socket < 0) {
        poll(NULL, 0, 10); /* if there are no descriptors left, the listener stays ready */
        return;
    }
    setsockopt(socket, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    os_keep_alive(socket, KEEPALIVE_SECONDS, KEEPALIVE_PROBES);
    pthread_mutex_lock(&server->lock);
    Peer *peer = server->peers;
    while (peer < server->peers + MAX_CONNECTIONS && peer->socket >= 0) {
        peer++;
    }
    Error err;
    if (peer == server->peers + MAX_CONNECTIONS) {
        close(socket);
    } else {
        peer->socket = socket;
        peer->connection = ++server->newest_connection;
        if (!server_start_thread(serve_peer, peer, &err)) {
            close(socket);
            peer->socket = -1;
        }
    }
    pthread_mutex_unlock(&server->lock);
}

static void disconnect_all(Server *server) {
    pthread_mutex_lock(&server->lock);
    for (Peer *peer = server->peers; peer < server->peers + MAX_CONNECTIONS; peer++) {
        while (peer->socket >= 0) {
            shutdown(peer->socket, SHUT_RDWR);
            pthread_cond_wait(&server->peer_left, &server->lock);
        }
    }
    pthread_mutex_unlock(&server->lock);
}

void server_run(Engine *engine, const FrontEnd *front_end, int listener, const Endpoint *endpoint, const int stops[2]) {
    Server server = {.clients = clients_start(engine, front_end, endpoint->timeouts),
                     .token = endpoint->token.size ? endpoint->token : (Str){0},
                     .lock = PTHREAD_MUTEX_INITIALIZER,
                     .peer_left = PTHREAD_COND_INITIALIZER};
    server.clients.keeps_warnings = !endpoint->is_private;
    for (size_t at = 0; at < MAX_CONNECTIONS; at++) {
        server.peers[at] = (Peer){.server = &server, .socket = -1};
    }
    struct pollfd watched[] = {
        {.fd = listener, .events = POLLIN}, {.fd = stops[0], .events = POLLIN}, {.fd = stops[1], .events = POLLIN}};
    while (!watched[1].revents && !watched[2].revents) {
        if (poll(watched, COUNT_OF(watched), SWEEP_MILLISECONDS) > 0 && watched[0].revents) {
            accept_peer(&server, listener);
        }
        clients_sweep(&server.clients);
    }
    clients_close_all(&server.clients);
    disconnect_all(&server);
    server_stop_threads();
    front_end->stop(&server.clients);
}
