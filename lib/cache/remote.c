// An entry lies at <url>/ac/<SHA-256 of its key>. It is compressed with zstd, and wrapped as the
// stdout_raw of an ActionResult in Protocol Buffers, since bazel-remote takes nothing else there.
#include "cache/remote.h"

#include "cache/http.h"
#include "cache/outage.h"
#include "support/fail.h"
#include "support/file.h"
#include "support/messages.h"
#include "support/tool.h"

#include <zstd.h>

enum { WIRE_NUMBER = 0, WIRE_BYTES = 2, WIRE_MASK = 7, STDOUT_RAW_TAG = (5 << 3) | WIRE_BYTES };
enum { ENTRY_LIMIT = 1 << 29, DEFAULT_TIMEOUT_MS = 3000 };

static const char *server_url(void) {
    return environment_value("GPU_STAGES_REMOTE_CACHE");
}

bool remote_takes_uploads(void) {
    return server_url() && !environment_says("GPU_STAGES_REMOTE_READ_ONLY", false);
}

// Without the user name, the password and the query, each of which may hold a secret. A password
// may hold an unescaped '?' and a query an '@', so what lies between those two is never shown.
static char *shown_url(void) {
    const char *url = server_url();
    const char *query = url + strcspn(url, "?#");
    const char *scheme_end = g_strstr_len(url, query - url, "://");
    const char *authority = scheme_end ? scheme_end + strlen("://") : url;
    const char *at = strrchr(authority, '@');
    const char *host = at ? at + 1 : authority;
    return g_strdup_printf("%.*s%.*s", (int)(authority - url), url, (int)MAX(query - host, 0),
                           host);
}

// The query stays at the end.
static char *build_entry_url(const char *base, const Digest *key) {
    g_autofree char *name = g_compute_checksum_for_string(G_CHECKSUM_SHA256, key->hex, -1);
    g_autofree char *prefix = g_strndup(base, strcspn(base, "?#"));
    g_autofree char *path = g_build_path("/", prefix, "ac", name, nullptr);
    return g_strconcat(path, base + strlen(prefix), nullptr);
}

static long timeout_ms(void) {
    const char *named = environment_value("GPU_STAGES_REMOTE_TIMEOUT_MS");
    const long timeout = named ? whole_number(named) : DEFAULT_TIMEOUT_MS;
    if (timeout <= 0 || timeout > G_MAXINT32)
        fail("GPU_STAGES_REMOTE_TIMEOUT_MS is '%s'; give a number of milliseconds", named);
    return timeout;
}

static Response send_request(const Digest *key, GBytes *upload) {
    const char *base = server_url();
    const char *given = environment_value("GPU_STAGES_REMOTE_TOKEN");
    g_autofree char *token = given ? g_strstrip(g_strdup(given)) : NULL;
    if (!starts_with(base, "http://") && !starts_with(base, "https://"))
        return (Response){"its URL starts with neither http:// nor https://"};
    if (token && strpbrk(token, "\r\n"))
        return (Response){"GPU_STAGES_REMOTE_TOKEN has several lines"};
    g_autofree char *url = build_entry_url(base, key);
    return http_send(
        &(Request){url, token, environment_value("GPU_STAGES_REMOTE_CA"), timeout_ms(), upload});
}

// NULL for a good answer.
static const char *fault_in(const Response *response, bool is_upload) {
    const long status = response->status;
    if (response->failure || status / 100 == 2 || (status == 404 && !is_upload))
        return response->failure;
    return g_strdup_printf("HTTP status %ld%s", status,
                           status == 401 || status == 403 ? "; check GPU_STAGES_REMOTE_TOKEN" : "");
}

static void report(const Options *options, Trouble trouble, const char *fault) {
    static const char *const effects[] = {[TROUBLE_DAMAGE] =
                                              "has a damaged entry, which is built instead",
                                          [TROUBLE_UPLOADS] = "refuses uploads, so it is only read",
                                          [TROUBLE_SERVER] = "fails, so it is left out"};
    if (outage_begin(options, server_url(), trouble))
        print_unheld("%s: warning: the remote cache %s %s (%s). 'gpu-cache check' tries it.\n",
                     g_get_prgname(), shown_url(), effects[trouble], fault);
}

void remote_report_damage(const Options *options) {
    report(options, TROUBLE_DAMAGE, "its checksum is wrong");
}

// A server that answers every edge slowly costs more than one that never does.
static const char *fault_in_pace(const Options *options, const Response *response, GBytes *upload) {
    enum { FAIR_BYTES_PER_MS = 1000, FAIR_SHARE_OF_TIMEOUT = 10 };
    const gsize size = g_bytes_get_size(upload ? upload : response->body);
    const gint64 fair = (timeout_ms() / FAIR_SHARE_OF_TIMEOUT) + (gint64)(size / FAIR_BYTES_PER_MS);
    return response->milliseconds > fair &&
                   outage_add_delay(options, server_url(), response->milliseconds) > timeout_ms()
               ? "it answers too slowly"
               : NULL;
}

// The body of a good answer, or NULL.
static GBytes *exchange(const Options *options, const Digest *key, GBytes *upload) {
    const Response response = send_request(key, upload);
    const char *fault = fault_in(&response, upload);
    const char *delay = fault ? NULL : fault_in_pace(options, &response, upload);
    if (fault || delay)
        report(options, upload && !response.failure && !delay ? TROUBLE_UPLOADS : TROUBLE_SERVER,
               fault ? fault : delay);
    else
        outage_end(options, server_url(), upload ? TROUBLE_UPLOADS : TROUBLE_SERVER);
    return !fault && response.status != 404 ? response.body : NULL;
}

static guint64 read_number(const guint8 **at, const guint8 *end) {
    guint64 number = 0;
    for (int shift = 0; *at < end && shift < 64; shift += 7) {
        number |= (guint64)(**at & 0x7f) << shift;
        if (!(*(*at)++ & 0x80))
            break;
    }
    return number;
}

// Empty if it is not a whole frame.
static GBytes *decompress(const void *frame, size_t frame_size) {
    const unsigned long long size = ZSTD_getFrameContentSize(frame, frame_size);
    char *data = size <= ENTRY_LIMIT ? g_malloc(size) : NULL;
    const bool is_whole = data && ZSTD_decompress(data, size, frame, frame_size) == size;
    return g_bytes_new_take(data, is_whole ? size : 0);
}

// The server may have added fields of its own.
static GBytes *unwrap(GBytes *message) {
    gsize length = 0;
    const guint8 *at = g_bytes_get_data(message, &length);
    const guint8 *end = at + length;
    while (at < end) {
        const guint64 tag = read_number(&at, end);
        const guint64 number = read_number(&at, end);
        const size_t size = (tag & WIRE_MASK) == WIRE_NUMBER ? 0 : MIN(number, (size_t)(end - at));
        if (tag == STDOUT_RAW_TAG)
            return decompress(at, size);
        at += size;
    }
    return text_bytes("");
}

static GBytes *wrap(const GString *entry) {
    const size_t room = ZSTD_compressBound(entry->len);
    g_autofree char *frame = g_malloc(room);
    const size_t size = ZSTD_compress(frame, room, entry->str, entry->len, 1);
    GString *message = g_string_append_c(g_string_new(NULL), STDOUT_RAW_TAG);
    for (size_t rest = size; rest; rest >>= 7)
        g_string_append_c(message, (char)((rest & 0x7f) | (rest > 0x7f ? 0x80 : 0)));
    return g_string_free_to_bytes(g_string_append_len(message, frame, (gssize)size));
}

GBytes *remote_get(const Options *options, const Digest *key) {
    if (!server_url() || outage_forbids(options, server_url(), TROUBLE_SERVER))
        return NULL;
    g_autoptr(GBytes) message = exchange(options, key, NULL);
    return message ? unwrap(message) : NULL;
}

void remote_put(const Options *options, const Digest *key, const struct iovec *parts,
                size_t count) {
    if (outage_forbids(options, server_url(), TROUBLE_SERVER | TROUBLE_UPLOADS))
        return;
    g_autoptr(GString) entry = g_string_new(NULL);
    for (size_t i = 0; i < count; i++)
        g_string_append_len(entry, parts[i].iov_base, (gssize)parts[i].iov_len);
    g_autoptr(GBytes) message = entry->len <= ENTRY_LIMIT ? wrap(entry) : NULL;
    if (message)
        exchange(options, key, message);
}

static Response check_request(const Digest *key, GBytes *upload) {
    const Response response = send_request(key, upload);
    const char *fault = fault_in(&response, upload);
    if (fault)
        fail("cannot %s the remote cache %s: %s", upload ? "write to" : "read", shown_url(), fault);
    return response;
}

char *remote_check(const Options *options) {
    static const char sample[] = "an entry to try the server with";
    if (!server_url())
        fail("no server is named; set GPU_STAGES_REMOTE_CACHE to its URL");
    outage_forget(options, server_url());
    const Digest key = digest_of_text(sample);
    Response response = check_request(&key, NULL);
    if (remote_takes_uploads()) {
        check_request(&key, wrap(g_string_new(sample)));
        response = check_request(&key, NULL);
        if (!g_bytes_equal(unwrap(response.body), text_bytes(sample)))
            fail("the remote cache %s does not give back what it took", shown_url());
    }
    return g_strdup_printf("%s can be read%s; an answer takes %ld ms\n", shown_url(),
                           remote_takes_uploads() ? " and written" : "", response.milliseconds);
}
