// Uses the whole interface. Usage: use MODEL.glb FOLDER, where the model is baked into FOLDER/c.
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "vatforge.h"

static char *result;

static void expect(int line, int32_t status, int32_t wanted, const char *words) {
    if (status != wanted || !strstr(result, words)) {
        fprintf(stderr, "line %d: wanted %d and %s, got %d and %s\n", line, wanted, words, status, result);
        exit(1);
    }
    vatforge_free(result);
}
#define EXPECT(call, wanted, words) expect(__LINE__, call, wanted, words)

typedef struct {
    pthread_t thread;
    int good_calls;
    int bad_calls;
    int32_t answer;
} Watcher;

static int32_t watch(void *user, const char *stage, size_t done, size_t total) {
    Watcher *watcher = user;
    int is_good = pthread_equal(watcher->thread, pthread_self()) && *stage && done <= total;
    ++*(is_good ? &watcher->good_calls : &watcher->bad_calls);
    return watcher->answer;
}

int main(int count, char **arguments) {
    if (count != 3) return 2;
    const char *model = arguments[1];
    char out[4096], package[4096], other[4096];
    snprintf(out, sizeof out, "%s/c", arguments[2]);
    snprintf(package, sizeof package, "%s/c/hero.vat.json", arguments[2]);
    snprintf(other, sizeof other, "%s/c-other", arguments[2]);

    Watcher patient = {pthread_self(), 0, 0, 0}, hasty = {pthread_self(), 0, 0, 1};
    const char *options = "{\"name\": \"hero\", \"fps\": 12, \"clips\": [\"Walk\"], \"lods\": [0.5]}";
    EXPECT(vatforge_bake(model, out, options, watch, &patient, &result), VATFORGE_DONE, "\"gpuBytes\"");
    EXPECT(vatforge_check(package, &model, 1, NULL, NULL, NULL, &result), VATFORGE_DONE, "\"maxErrorBetweenFrames\"");
    const char *strict = "{\"limits\": {\"position-error\": \"0.001mm\"}}";
    EXPECT(vatforge_check(package, &model, 1, strict, NULL, NULL, &result), VATFORGE_FINDINGS, "position-error");
    EXPECT(vatforge_inspect(package, NULL, NULL, NULL, &result), VATFORGE_DONE, "\"Walk\"");
    EXPECT(vatforge_bake(model, other, NULL, watch, &hasty, &result), VATFORGE_CANCELLED, "\"cancelled\"");

    EXPECT(vatforge_bake("gone.glb", other, NULL, NULL, NULL, &result), VATFORGE_FAILED, "\"kind\":\"input\"");
    EXPECT(vatforge_bake(model, other, "{\"fsp\": 1}", NULL, NULL, &result), VATFORGE_FAILED, "fsp");
    EXPECT(vatforge_bake(model, other, "[", NULL, NULL, &result), VATFORGE_FAILED, "not a JSON object");
    EXPECT(vatforge_bake(NULL, other, NULL, NULL, NULL, &result), VATFORGE_FAILED, "source is null");
    EXPECT(vatforge_bake("\xff", other, NULL, NULL, NULL, &result), VATFORGE_FAILED, "not UTF-8");

    const float frames[] = {0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 2, 0, 1, 2, 0, 0, 3, 0};
    const uint32_t triangle[] = {0, 1, 2};
    VatforgeClip clip = {"Rise", 30, frames, 2};
    VatforgeMesh mesh = {"flag", frames, 3, triangle, 1, NULL, 0, NULL, 0, &clip, 1};
    EXPECT(vatforge_bake_mesh(&mesh, other, "{\"check\": true}", NULL, NULL, &result), VATFORGE_DONE, "\"frames\":2");
    clip.frame_count = (size_t)-1;
    EXPECT(vatforge_bake_mesh(&mesh, other, NULL, NULL, NULL, &result), VATFORGE_FAILED, "64 GiB");

    const float heat[] = {1, 2, 3};
    VatforgeAttribute attribute = {"heat", 1, heat};
    VatforgeFrame moments[] = {
        {.positions = frames, .point_count = 3, .triangles = triangle, .triangle_count = 1, .velocities = frames + 9,
         .attributes = &attribute, .attribute_count = 1},
        {.point_count = 0},
    };
    VatforgeSimulation drop = {"drop", 30, moments, 2};
    const char *carrying = "{\"check\": true, \"attributes\": [\"heat\"]}";
    EXPECT(vatforge_bake_simulation(&drop, other, carrying, NULL, NULL, &result), VATFORGE_DONE, "\"mode\":\"fluid\"");

    vatforge_free(NULL);
    int is_quiet = vatforge_bake_mesh(NULL, other, NULL, NULL, NULL, NULL) == VATFORGE_FAILED;
    printf("vatforge %s: %d calls of progress\n", vatforge_version(), patient.good_calls);
    return !(is_quiet && patient.good_calls > 1 && !patient.bad_calls && hasty.good_calls == 1);
}
