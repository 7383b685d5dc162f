// The C interface of vatforge. Generated: UPDATE_DOCS=1 cargo test -p vatforge-c
//
// Strings are UTF-8 and end in a zero byte. Each job returns one of the statuses below, and takes:
//   options   a JSON object whose keys are the command line's flags, or null for the defaults
//   progress  a callback, or null; `user` is passed to it
//   result    where to put a JSON string, or null. It is the command line's JSON report, or on failure
//             {"error": {"kind", "message", "file", "place", "cause", "remedy"}}. Free it with vatforge_free.
// Jobs may run on several threads at once. Nothing unwinds out of a function.

#ifndef VATFORGE_H
#define VATFORGE_H

#include <stddef.h>
#include <stdint.h>

// The job is done.
#define VATFORGE_DONE 0

// The job is done, and its report has a finding of severity "error". A bake has still written its package.
#define VATFORGE_FINDINGS 1

// Bad options, bad input or a failed write. Nothing was written, unless a bake had reached its check.
#define VATFORGE_FAILED 2

// The progress callback asked to stop. Nothing was written, unless a bake had reached its check.
#define VATFORGE_CANCELLED 3

// Called on the thread that started the job. `stage` lasts only for the call. Return 0 to go on, or 1 to cancel.
typedef int32_t (*VatforgeProgress)(void *user, const char *stage, size_t done, size_t total);

// Where a mesh's points are on every frame of one clip.
typedef struct VatforgeClip {
  const char *name;
  // Frames a second.
  double fps;
  // x, y and z of every point on the first frame, then on the second, and so on.
  const float *frames;
  size_t frame_count;
} VatforgeClip;

// A triangle mesh with its motion, in metres, Y up and right-handed.
typedef struct VatforgeMesh {
  const char *name;
  // x, y and z of each point at rest.
  const float *positions;
  size_t point_count;
  // Three point indices for each triangle, anticlockwise from the front.
  const uint32_t *triangles;
  size_t triangle_count;
  // x, y and z at rest for each point, or for each corner of each triangle. With none, the mesh is smooth.
  const float *normals;
  size_t normal_count;
  // u and v, with v from the top, for each point or each corner, or none.
  const float *uvs;
  size_t uv_count;
  const struct VatforgeClip *clips;
  size_t clip_count;
} VatforgeMesh;

// Numbers that each point of a frame has. The option "attributes" names those that reach the material.
typedef struct VatforgeAttribute {
  const char *name;
  // 1, 2 or 3.
  size_t components;
  // That many for each point.
  const float *values;
} VatforgeAttribute;

// One frame of a fluid or of particles. Each array after `triangle_count` is null, or has an entry for each point.
typedef struct VatforgeFrame {
  // x, y and z of each point, in metres, Y up and right-handed. A frame may have none.
  const float *positions;
  size_t point_count;
  // Three point indices for each triangle of a fluid, anticlockwise from the front.
  const uint32_t *triangles;
  size_t triangle_count;
  // x, y and z. With none, a fluid is smooth.
  const float *normals;
  // u and v, with v from the top.
  const float *uvs;
  // x, y and z in metres a second, which a fluid follows between frames.
  const float *velocities;
  // Linear red, green and blue, and opacity.
  const float *colors;
  // The number that a particle keeps for its whole life.
  const int64_t *ids;
  // Half the side of a particle's card, or the scale of its mesh.
  const float *radii;
  // x, y, z and w of the quaternion that turns a particle's mesh.
  const float *orientations;
  const struct VatforgeAttribute *attributes;
  size_t attribute_count;
} VatforgeFrame;

// A fluid if any frame has triangles, and otherwise particles.
typedef struct VatforgeSimulation {
  const char *name;
  // Frames a second.
  double fps;
  const struct VatforgeFrame *frames;
  size_t frame_count;
} VatforgeSimulation;

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

// Bakes the file `source` into the folder `output`. With the option "check": true, it also checks the result.
//
// # Safety
// Each pointer is null, or valid as its type and the head of this header say.
int32_t vatforge_bake(const char *source,
                      const char *output,
                      const char *options,
                      VatforgeProgress progress,
                      void *user,
                      char **result);

// Bakes plain arrays, which are copied, into the folder `output`.
//
// # Safety
// As for `vatforge_bake`. Each array is as long as its count says.
int32_t vatforge_bake_mesh(const struct VatforgeMesh *mesh,
                           const char *output,
                           const char *options,
                           VatforgeProgress progress,
                           void *user,
                           char **result);

// Bakes the frames of a fluid or of particles, which are copied, into the folder `output`.
//
// # Safety
// As for `vatforge_bake_mesh`.
int32_t vatforge_bake_simulation(const struct VatforgeSimulation *simulation,
                                 const char *output,
                                 const char *options,
                                 VatforgeProgress progress,
                                 void *user,
                                 char **result);

// Checks the package whose manifest is `package`, against the files that it was baked from if there are any.
//
// # Safety
// As for `vatforge_bake`. `sources` has `source_count` strings.
int32_t vatforge_check(const char *package,
                       const char *const *sources,
                       size_t source_count,
                       const char *options,
                       VatforgeProgress progress,
                       void *user,
                       char **result);

// Describes a package, or a source and what a bake with these options would cost.
//
// # Safety
// As for `vatforge_bake`.
int32_t vatforge_inspect(const char *path, const char *options, VatforgeProgress progress, void *user, char **result);

// Frees a result.
//
// # Safety
// `result` is null, or came from this library and has not been freed.
void vatforge_free(char *result);

// Such as "0.1.0". Do not free it.
const char *vatforge_version(void);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* VATFORGE_H */
