#include "cache/http.h"

#include <dlfcn.h>
#include <stdbool.h>

#define CURL_DISABLE_TYPECHECK
#include <curl/curl.h>

enum { BODY_LIMIT = 1 << 29, LEAST_BYTES_PER_SECOND = 100000, LONGEST_TRANSFER_IN_TIMEOUTS = 10 };

#define CURL_FUNCTIONS(X)                                                                          \
    X(easy_init) X(easy_setopt) X(easy_perform) X(easy_getinfo) X(easy_strerror) X(slist_append)

static struct {
#define DECLARE(name) __typeof__(curl_##name) *(name);
    CURL_FUNCTIONS(DECLARE)
} curl;

// Returns what went wrong.
static void *load_curl(G_GNUC_UNUSED void *unused) {
    void *library = dlopen("libcurl.so.4", RTLD_LAZY);
    if (!library)
        return g_strconcat(dlerror(), "; install libcurl", NULL);
#define LOAD(name) *(void **)&curl.name = dlsym(library, "curl_" #name);
    CURL_FUNCTIONS(LOAD)
    ((CURLcode (*)(long))dlsym(library, "curl_global_init"))(CURL_GLOBAL_DEFAULT);
    return NULL;
}

static size_t take_bytes(char *data, G_GNUC_UNUSED size_t one, size_t size, void *body) {
    return g_string_append_len(body, data, (gssize)size)->len <= BODY_LIMIT ? size : 0;
}

typedef struct {
    gint64 start;
    long timeout_ms;
} Pace;

// A transfer may outlast the timeout only by the time that its bytes account for.
static int is_too_slow(void *data, G_GNUC_UNUSED curl_off_t to_get, curl_off_t got,
                       G_GNUC_UNUSED curl_off_t to_send, curl_off_t sent) {
    const Pace *pace = data;
    return (g_get_monotonic_time() - pace->start) / 1000 >
           pace->timeout_ms + ((got + sent) * 1000 / LEAST_BYTES_PER_SECOND);
}

static void set_limits(CURL *handle, const Pace *pace) {
    curl.easy_setopt(handle, CURLOPT_NOSIGNAL, 1L);
    curl.easy_setopt(handle, CURLOPT_CONNECTTIMEOUT_MS, pace->timeout_ms);
    curl.easy_setopt(handle, CURLOPT_TIMEOUT_MS, pace->timeout_ms * LONGEST_TRANSFER_IN_TIMEOUTS);
    curl.easy_setopt(handle, CURLOPT_NOPROGRESS, 0L);
    curl.easy_setopt(handle, CURLOPT_XFERINFOFUNCTION, is_too_slow);
    curl.easy_setopt(handle, CURLOPT_XFERINFODATA, pace);
}

static void set_headers(CURL *handle, const Request *request) {
    struct curl_slist *headers = curl.slist_append(NULL, "Expect:");
    curl.slist_append(headers, "Content-Type: application/octet-stream");
    if (request->token)
        curl.slist_append(headers, g_strconcat("Authorization: Bearer ", request->token, NULL));
    curl.easy_setopt(handle, CURLOPT_HTTPHEADER, headers);
}

static void set_method(CURL *handle, GBytes *upload) {
    if (upload) {
        curl.easy_setopt(handle, CURLOPT_POSTFIELDSIZE_LARGE, (curl_off_t)g_bytes_get_size(upload));
        curl.easy_setopt(handle, CURLOPT_POSTFIELDS, g_bytes_get_data(upload, NULL));
    } else {
        curl.easy_setopt(handle, CURLOPT_HTTPGET, 1L);
    }
    curl.easy_setopt(handle, CURLOPT_CUSTOMREQUEST, upload ? "PUT" : NULL);
}

static Response perform(CURL *handle, const Request *request) {
    const Pace pace = {g_get_monotonic_time(), request->timeout_ms};
    GString *body = g_string_new(NULL);
    curl.easy_setopt(handle, CURLOPT_URL, request->url);
    curl.easy_setopt(handle, CURLOPT_WRITEFUNCTION, take_bytes);
    curl.easy_setopt(handle, CURLOPT_WRITEDATA, body);
    if (request->certificates) {
        curl.easy_setopt(handle, CURLOPT_CAINFO, request->certificates);
        // libcurl would also trust its built-in directory of authorities.
        curl.easy_setopt(handle, CURLOPT_CAPATH, (const char *)nullptr);
    }
    set_limits(handle, &pace);
    set_headers(handle, request);
    set_method(handle, request->upload);
    CURLcode code = curl.easy_perform(handle);
    code = code == CURLE_ABORTED_BY_CALLBACK ? CURLE_OPERATION_TIMEDOUT : code;
    Response response = {code ? curl.easy_strerror(code) : NULL, 0, g_string_free_to_bytes(body),
                         (g_get_monotonic_time() - pace.start) / 1000};
    curl.easy_getinfo(handle, CURLINFO_RESPONSE_CODE, &response.status);
    return response;
}

Response http_send(const Request *request) {
    static GOnce once = G_ONCE_INIT;
    static _Thread_local CURL *handle; // keeps its connection for the next request
    const char *failure = g_once(&once, load_curl, NULL);
    if (!failure && !handle)
        handle = curl.easy_init();
    if (!handle)
        return (Response){failure ? failure : "libcurl does not start"};
    return perform(handle, request);
}
