/* endpoint.c: opening the socket on which a server listens. */
#include "server/endpoint.h"

#include "base/os/sockets.h"

#include <errno.h>
#include <netdb.h>
#include <netinet/in.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

static int cannot_listen(Str address, const char *reason, Error *err) {
    error_set(err, ERR_CANNOT_LISTEN, param_str("address", address), param_text("reason", reason));
    return -1;
}

static int listen_at(const struct sockaddr *address, socklen_t size, Str shown, Error *err) {
    int listener = os_nonblocking_socket(address->sa_family);
    setsockopt(listener, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int));
    fchmod(listener, S_IRUSR | S_IWUSR); /* a Unix socket's file takes this mode */
    if (listener >= 0 && bind(listener, address, size) == 0 && listen(listener, SOMAXCONN) == 0) {
        return listener;
    }
    cannot_listen(shown, strerror(errno), err);
    close(listener);
    return -1;
}

static bool is_loopback(const struct sockaddr *address) {
    if (address->sa_family == AF_INET) {
        return ntohl(((const struct sockaddr_in *)address)->sin_addr.s_addr) >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET;
    }
    const struct in6_addr *host = &((const struct sockaddr_in6 *)address)->sin6_addr;
    return IN6_IS_ADDR_LOOPBACK(host) || (IN6_IS_ADDR_V4MAPPED(host) && host->s6_addr[12] == IN_LOOPBACKNET);
}

static int listen_on_port(Arena *arena, Endpoint *endpoint, Error *err) {
    Str shown = arena_format(arena, "%.*s:%u", STR_ARG(endpoint->host), endpoint->port);
    struct addrinfo *found;
    int failure = getaddrinfo(arena_str(arena, endpoint->host).data, arena_format(arena, "%u", endpoint->port).data,
                              &(struct addrinfo){.ai_socktype = SOCK_STREAM}, &found);
    if (failure) {
        return cannot_listen(shown, gai_strerror(failure), err);
    }
    int listener = -1;
    if (endpoint->token.size || is_loopback(found->ai_addr)) {
        listener = listen_at(found->ai_addr, found->ai_addrlen, shown, err);
    } else {
        Str reason =
            arena_format(arena, "the server runs its clients' Python, so any address but loopback needs a token in %s",
                         endpoint->token_variable);
        cannot_listen(shown, reason.data, err);
    }
    freeaddrinfo(found);
    struct sockaddr_in6 bound = {0}; /* both families keep the port in the same place */
    if (listener >= 0 && getsockname(listener, (struct sockaddr *)&bound, &(socklen_t){sizeof(bound)}) == 0) {
        endpoint->port = ntohs(bound.sin6_port);
    }
    return listener;
}

int endpoint_listen(Arena *arena, Endpoint *endpoint, Error *err) {
    Str path = endpoint->socket_path;
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    if (!path.data) {
        return listen_on_port(arena, endpoint, err);
    }
    if (!path.size || path.size >= sizeof(address.sun_path)) {
        return cannot_listen(path, "a socket path must have from 1 to 107 bytes", err);
    }
    memcpy(address.sun_path, path.data, path.size);
    return listen_at((struct sockaddr *)&address, sizeof(address), path, err);
}
