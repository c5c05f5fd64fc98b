/* Runs a query, and reads its result as Arrow. */
#include "columns.h"

int main(void) {
    fst_error *error = NULL;
    fst_session *session = fst_session_open(NULL, &error);
    struct ArrowArrayStream rows;
    bool printed =
        fst_sql(session, "SELECT id % 3, count(*), sum(id) FROM range(1000) GROUP BY 1 ORDER BY 1", &rows, &error) &&
        print_rows(&rows);
    fst_session_free(session);
    return finish(error) || !printed;
}
