// The vatforge decoder for GLSL ES 3.00 and later. It is also valid Godot 4 shading language.
// Paste it after your #version, `precision highp float; precision highp int;` and the defines.
// Everything is in the mesh's own glTF space: metres, Y up, right-handed.
//
// Defines, from the manifest                              Textures (highp, not sRGB, no mipmaps)
//   always                                                  vatClips, vatPositions = position.files[0]
//   VAT_SPLIT              position is png8x2               vatPositionsLow = position.files[1]
//   VAT_ELEVEN_BITS        position is png11
//   VAT_PACKED_JOINTS      position is exr15
//   VAT_NORMALS            normal has files                 vatNormals
//   VAT_PACKED_NORMALS     normal is position-alpha
//   VAT_TANGENTS           tangent has files                vatTangents
//   VAT_PAIRED_DIRECTIONS  requires has paired-directions
//   VAT_COLORS             color has files                  vatColors
//   VAT_BONES              mode is bone                     vatInfluences = bones.influenceTexture
//   VAT_BASIS              mode is basis                    vatVectors = basis.vectors
//   VAT_BASIS_TANGENTS     basis.tangents; only a host asks
//   VAT_SOCKETS            to call vatSocket                vatSockets = socketTexture
//   VAT_PARTS              to call vatPart                  vatSections
//   VAT_FLUID              mode is fluid                    vatLookup = fluid.lookup
//   VAT_UVS                fluid has uv                     vatUvs = fluid.uv
//   VAT_SPRITE             mode is sprite
//   VAT_CARDS              sprite.facesCamera
//   VAT_ROTATIONS          sprite has rotation              vatRotations = sprite.rotation
//   VAT_ATTRIBUTES         attributes has files             vatAttributes
//   VAT_FLIP_ROWS          your loader puts every texture's last row (the clip table's too) at y = 0
//
// Some textures are RGBA32F and must keep every bit: vatClips, vatSections, vatSockets, vatVectors, and
// vatPositions with VAT_PACKED_JOINTS or VAT_BASIS. Where a device cannot, bind the little-endian bytes of them
// all as RGBA8, four times as wide, and define VAT_FLOATS_AS_BYTES.
//
// Two more defines only save time, and may be left out.
//   VAT_NO_JUMPS           no clip has jumps
//   VAT_EVEN_SCALE         bones.texelsPerJoint is 2, or 1 in exr15
//
// Uniforms, all vec4. A layout is (columns, rowsPerFrame, framesPerRow, 0).
//   vatLayout         layout
//   vatBoneLayout     bones.layout
//   vatBones          (bones.texelsPerJoint, bones.influences, bones.maxStretch, frameCount)
//   vatPivotMin       (bones.pivotRange.min, 0)
//   vatPivotSize      (bones.pivotRange.max - bones.pivotRange.min, 0)
//   vatBasis          basis.layout, with basis.vectorLayout.columns in place of the 0
//   vatSocketLayout   socketTexture.layout
//   vatFluid          (lookupLayout.columns, pointLayout.columns, indexBytes, positionLayout.framesPerRow - 1)
//   vatUvRange        (fluid.uv.min, fluid.uv.max - fluid.uv.min)
//   vatSprite         (sprite.maxScale, sprite.spacing, 0, 0)
//
// vatClips is RGBA32F, with one row for each clip. A row starts with three texels:
//   (firstFrame, frameCount, duration, 1 + the number of jumps)
//   (range.min, loop)
//   (range.max - range.min, interpolate)
// Any jumps follow, four to a texel, each as its time / duration * (frameCount - 1).
//
// vatSections is RGBA32F and one row high, with a texel for each of the manifest's sections:
//   (firstPoint mod layout.columns, firstPoint div layout.columns, part or -1, tint)
// An instance's parts are a vec4 `mask` of whole numbers: part i is bit (i mod 24) of component i div 24.
//
// An instance is a vec3 `state`: (clip index, position in seconds, speed). Its clip time is
// position + speed * clock. Count `clock` from an epoch, and move the epoch up every few minutes:
// add speed * step to each position (wrapping loops), and take the step off each fade's start.
//
// Entry points. Other names that start with vat or Vat are private.
//   vatPlay(state, clock)                          -> VatPlayback
//   vatCrossFade(state, previous, fade, clock)     -> VatPlayback; fade is (start, seconds), and
//                                                     zero seconds means no fade
//   vatVertex(playback, indexUv, position, normal, tangent) -> VatVertex, in local space
//   vatCard(playback, indexUv, position, modelView) -> VatVertex; with VAT_CARDS, call it in place
//                                                     of vatVertex, whose cards face +Z
//   vatFluidUv(playback, indexUv)                  -> vec2 that replaces the first UV set
//   vatAttributesOf(playback, indexUv)             -> vec4 of the baked attributes
//   vatSocket(playback, socket)                    -> mat4 from the socket's space to local space
//   vatAttach(playback, socket, position, normal, tangent) -> VatVertex of a prop in that socket
//   vatPart(indexUv, mask)                         -> VatPart: whether to draw a vertex, and to tint it
//   vatInMask(mask, bit)                           -> bool; the bits after the parts' are free for props
//   vatTransformNormal(model, normal)              -> the normal under any mat3, mirrors included
//   vatTangentFrame(normal, tangent, handedness)   -> mat3 for a normal map, from baked tangents
//   vatDerivativeFrame(normal, dFdx(position), dFdy(position), dFdx(uv), dFdy(uv)) -> without them
// For motion vectors, decode again with the last frame's clock.

uniform highp sampler2D vatClips;
uniform highp sampler2D vatPositions;
uniform vec4 vatLayout;
#ifdef VAT_SPLIT
uniform highp sampler2D vatPositionsLow;
#endif
#ifdef VAT_NORMALS
uniform highp sampler2D vatNormals;
#endif
#ifdef VAT_TANGENTS
uniform highp sampler2D vatTangents;
#endif
#ifdef VAT_COLORS
uniform highp sampler2D vatColors;
#endif
#ifdef VAT_BONES
uniform highp sampler2D vatInfluences;
uniform vec4 vatBoneLayout;
uniform vec4 vatBones;
uniform vec4 vatPivotMin;
uniform vec4 vatPivotSize;
#endif
#ifdef VAT_BASIS
uniform highp sampler2D vatVectors;
uniform vec4 vatBasis;
#endif
#ifdef VAT_SOCKETS
uniform highp sampler2D vatSockets;
uniform vec4 vatSocketLayout;
#endif
#ifdef VAT_PARTS
uniform highp sampler2D vatSections;
#endif
#ifdef VAT_FLUID
uniform highp sampler2D vatLookup;
uniform vec4 vatFluid;
#endif
#ifdef VAT_UVS
uniform highp sampler2D vatUvs;
uniform vec4 vatUvRange;
#endif
#ifdef VAT_SPRITE
uniform vec4 vatSprite;
#endif
#ifdef VAT_ROTATIONS
uniform highp sampler2D vatRotations;
#endif
#ifdef VAT_ATTRIBUTES
uniform highp sampler2D vatAttributes;
#endif

// The two stored frames around one moment of one clip.
struct VatFrames {
    int first;
    int second;
    float blend;
    vec3 rangeMin;
    vec3 rangeSize;
};

struct VatPlayback {
    VatFrames current;
    VatFrames previous;
    float weight; // Of `current`.
};

struct VatVertex {
    vec3 position;
    vec3 normal;
    vec3 tangent;
    vec4 color; // White unless VAT_COLORS.
};

struct VatPart {
    bool shown; // If not, put the vertex outside the view. Its whole triangle goes with it.
    float tint; // 1 where the instance's colour applies, and 0 where it is spared.
};

// Two of a joint's parts, each from -1 to 1.
struct VatPair {
    vec4 first;
    vec4 second;
};

// A socket's pose.
struct VatTransform {
    vec3 translation;
    vec4 rotation;
    vec3 scale;
};

vec3 vatUnit(vec3 v, vec3 fallback) {
    float squared = dot(v, v);
    return squared > 1e-30 ? v * inversesqrt(squared) : fallback;
}

// Casts a whole number from 0 to 2^23. Added to 2^23, it stands in the float's low bits, which Mesa's software
// renderer reads several times as fast as it runs a cast.
int vatInt(float whole) {
    return floatBitsToInt(whole + 8388608.0) - 0x4B000000;
}

vec4 vatFetch(highp sampler2D image, ivec2 texel) {
#ifdef VAT_FLIP_ROWS
    return texelFetch(image, ivec2(texel.x, textureSize(image, 0).y - 1 - texel.y), 0);
#else
    return texelFetch(image, texel, 0);
#endif
}

// Where an entry is in an image that is one block. Dividing integers is slow, so the row is estimated, at most one short.
ivec2 vatEntry(int entry, float columns) {
    int row = vatInt(floor(float(entry) * (0.99999 / columns)));
    int column = entry - row * int(columns);
    return column < int(columns) ? ivec2(column, row) : ivec2(column - int(columns), row + 1);
}

// Where a cell of a frame's block is in the image.
ivec2 vatTexel(vec4 grid, ivec2 cell, int frame) {
    return cell + vatEntry(frame, grid.z) * ivec2(grid.xy);
}

ivec2 vatPointTexel(vec4 grid, int index, int frame) {
    return vatTexel(grid, vatEntry(index, grid.x), frame);
}

ivec2 vatCell(vec2 indexUv) {
    vec2 cell = floor(indexUv * vatLayout.xy);
    return ivec2(vatInt(cell.x), vatInt(cell.y));
}

ivec4 vatBytes(highp sampler2D image, ivec2 texel) {
    vec4 bytes = round(vatFetch(image, texel) * 255.0);
    return ivec4(vatInt(bytes.x), vatInt(bytes.y), vatInt(bytes.z), vatInt(bytes.w));
}

// The float whose bytes are in an RGBA8 texel.
float vatFloat(vec4 texel) {
    ivec4 bytes = ivec4(round(texel * 255.0));
    return intBitsToFloat(bytes.x | (bytes.y << 8) | (bytes.z << 16) | (bytes.w << 24));
}

// A texel of an image whose floats must keep every bit.
vec4 vatExact(highp sampler2D image, ivec2 texel) {
#ifdef VAT_FLOATS_AS_BYTES
    return vec4(
        vatFloat(vatFetch(image, ivec2(4 * texel.x, texel.y))),
        vatFloat(vatFetch(image, ivec2(4 * texel.x + 1, texel.y))),
        vatFloat(vatFetch(image, ivec2(4 * texel.x + 2, texel.y))),
        vatFloat(vatFetch(image, ivec2(4 * texel.x + 3, texel.y))));
#else
    return vatFetch(image, texel);
#endif
}

// The four whole numbers of 30 bits that a texel's floats carry.
ivec4 vatWords(highp sampler2D image, ivec2 texel) {
    return floatBitsToInt(vatExact(image, texel)) - ivec4(8388608);
}

vec4 vatBlended(highp sampler2D image, VatFrames frames, ivec2 cell) {
    return mix(
        vatFetch(image, vatTexel(vatLayout, cell, frames.first)),
        vatFetch(image, vatTexel(vatLayout, cell, frames.second)),
        frames.blend);
}

vec4 vatPositionTexel(ivec2 texel) {
#if defined(VAT_ELEVEN_BITS)
    ivec4 bytes = vatBytes(vatPositions, texel);
    ivec3 low = ivec3(bytes.w >> 5, (bytes.w >> 2) & 7, (bytes.w & 3) << 1);
    return vec4(vec3(bytes.xyz * 8 + low) / 2048.0, 1.0);
#elif defined(VAT_SPLIT)
    return vec4(vatBytes(vatPositions, texel) * 256 + vatBytes(vatPositionsLow, texel)) / 65535.0;
#else
    return vatFetch(vatPositions, texel);
#endif
}

// Where a jump stands in its clip, counted in regular frames.
float vatJumpPlace(int row, int jump) {
    vec4 four = vatExact(vatClips, ivec2(3 + (jump >> 2), row));
    vec2 pair = (jump & 2) == 0 ? four.xy : four.zw;
    return (jump & 1) == 0 ? pair.x : pair.y;
}

// The nearest stored frames on either side of a place that have no jump between them. `xy` is the
// two frames, counted from the clip's first, and `zw` is their places.
vec4 vatStops(int row, float place, float last, int jumps) {
    // The margin keeps a time that lands a rounding error short of a frame or a jump on it.
    float reach = place + 0.001;
    float whole = min(floor(reach), last);
    float next = min(whole + 1.0, last);
    vec4 stops = vec4(whole, next, whole, next);
#ifndef VAT_NO_JUMPS
    // A binary search ends on the jumps nearest the place, so they are the last to be kept.
    int low = 0;
    int high = jumps;
    while (low < high) {
        int jump = (low + high) >> 1;
        float jumpPlace = vatJumpPlace(row, jump);
        float frameBefore = last + 1.0 + 2.0 * float(jump);
        if (jumpPlace <= reach) {
            low = jump + 1;
            if (jumpPlace >= whole - 0.001) {
                stops.x = frameBefore + 1.0;
                stops.z = jumpPlace;
            }
        } else {
            high = jump;
            if (jumpPlace <= whole + 1.001) {
                stops.y = frameBefore;
                stops.w = jumpPlace;
            }
        }
    }
#endif
    return stops;
}

VatFrames vatFrames(vec3 state, float clock) {
    int row = clamp(vatInt(round(state.x)), 0, textureSize(vatClips, 0).y - 1);
    vec4 timing = vatExact(vatClips, ivec2(0, row));
    vec4 minAndLoop = vatExact(vatClips, ivec2(1, row));
    vec4 sizeAndInterpolate = vatExact(vatClips, ivec2(2, row));
    float duration = timing.z;
    float last = timing.y - 1.0;
    float place = 0.0;
    if (duration > 0.0) {
        float time = state.y + state.z * clock;
        if (minAndLoop.w > 0.5 && (time < 0.0 || time > duration)) {
            time -= duration * floor(time / duration);
        }
        place = clamp(time / duration, 0.0, 1.0) * last;
    }
    vec4 stops = vatStops(row, place, last, vatInt(timing.w) - 1);
    float span = stops.w - stops.z;
    float blend = span > 0.0 ? clamp((place - stops.z) / span, 0.0, 1.0) : 0.0;
    return VatFrames(
        vatInt(timing.x + stops.x),
        vatInt(timing.x + stops.y),
        blend * sizeAndInterpolate.w,
        minAndLoop.xyz,
        sizeAndInterpolate.xyz);
}

VatPlayback vatPlay(vec3 state, float clock) {
    VatFrames frames = vatFrames(state, clock);
    return VatPlayback(frames, frames, 1.0);
}

// Some drivers run both sides of a branch, but none runs a pass of a loop that no vertex needs. So here and
// in vatVertex, a fade is a second pass.
VatPlayback vatCrossFade(vec3 state, vec3 previous, vec2 fade, float clock) {
    bool isFading = fade.y > 0.0 && clock < fade.x + fade.y;
    VatPlayback playback;
    playback.weight = isFading ? clamp((clock - fade.x) / fade.y, 0.0, 1.0) : 1.0;
    int turn = 0;
    do {
        playback.previous = vatFrames(turn == 0 ? state : previous, clock);
        if (turn == 0) {
            playback.current = playback.previous;
        }
        turn++;
    } while (isFading && turn < 2);
    return playback;
}

vec3 vatRotate(vec4 q, vec3 v) {
    return v + 2.0 * cross(q.xyz, cross(q.xyz, v) + q.w * v);
}

vec4 vatMixRotations(vec4 a, vec4 b, float amount) {
    return normalize(mix(a, dot(a, b) < 0.0 ? -b : b, amount));
}

VatTransform vatMixTransforms(VatTransform a, VatTransform b, float amount) {
    return VatTransform(
        mix(a.translation, b.translation, amount),
        vatMixRotations(a.rotation, b.rotation, amount),
        mix(a.scale, b.scale, amount));
}

// The cofactor matrix is the inverse transpose times the determinant, and exists for flat scales too.
vec3 vatCofactorTimes(mat3 m, vec3 v) {
    vec3 result = v.x * cross(m[1], m[2]) + v.y * cross(m[2], m[0]) + v.z * cross(m[0], m[1]);
    return determinant(m) < 0.0 ? -result : result;
}

VatVertex vatMixVertices(VatVertex a, VatVertex b, float amount) {
    return VatVertex(
        mix(a.position, b.position, amount),
        vatUnit(mix(a.normal, b.normal, amount), a.normal),
        vatUnit(mix(a.tangent, b.tangent, amount), a.tangent),
        mix(a.color, b.color, amount));
}

#ifdef VAT_BONES

VatPair vatJointPair(int joint, int pair, int frame) {
#ifdef VAT_PACKED_JOINTS
    ivec4 words = vatWords(vatPositions, vatPointTexel(vatBoneLayout, joint * int(vatBones.x) + pair, frame));
    vec4 first = vec4((words >> ivec4(15)) - ivec4(16383)) * (1.0 / 16383.0);
    vec4 second = vec4((words & ivec4(32767)) - ivec4(16383)) * (1.0 / 16383.0);
#else
    int index = joint * int(vatBones.x) + 2 * pair;
    vec4 first = vatPositionTexel(vatPointTexel(vatBoneLayout, index, frame)) * 2.0 - 1.0;
    vec4 second = vatPositionTexel(vatPointTexel(vatBoneLayout, index + 1, frame)) * 2.0 - 1.0;
#endif
    return VatPair(first, second);
}

bool vatHasUnevenScale() {
#if defined(VAT_EVEN_SCALE)
    return false;
#elif defined(VAT_PACKED_JOINTS)
    return vatBones.x > 1.5;
#else
    return vatBones.x > 3.0;
#endif
}

VatVertex vatSkin(VatFrames frames, int joint, VatVertex rest) {
    VatPair before = vatJointPair(joint, 0, frames.first);
    VatPair after = vatJointPair(joint, 0, frames.second);
    vec4 placement = mix(before.first, after.first, frames.blend);
#ifdef VAT_PACKED_JOINTS
    // With 15 bits, the two have unit length already.
    vec4 rotation = vatMixRotations(before.second, after.second, frames.blend);
#else
    vec4 rotation = vatMixRotations(normalize(before.second), normalize(after.second), frames.blend);
#endif
    VatPair pivot = vatJointPair(joint, 0, int(vatBones.w));
    vec3 arm = rest.position - (vatPivotMin.xyz + (pivot.first.xyz * 0.5 + 0.5) * vatPivotSize.xyz);
    float scale = placement.w * vatBones.z;
    VatVertex moved = VatVertex(arm * scale, rest.normal * scale, rest.tangent * scale, rest.color);
    if (vatHasUnevenScale()) {
        before = vatJointPair(joint, 1, frames.first);
        after = vatJointPair(joint, 1, frames.second);
        vec3 diagonal = mix(before.first.xyz, after.first.xyz, frames.blend) * vatBones.z;
        vec3 shear = mix(before.second.xyz, after.second.xyz, frames.blend) * vatBones.z;
        mat3 stretch = mat3(
            vec3(diagonal.x, shear.x, shear.z),
            vec3(shear.x, diagonal.y, shear.y),
            vec3(shear.z, shear.y, diagonal.z));
        float volume = max(abs(determinant(stretch)), 1e-12);
        moved.position = stretch * arm;
        moved.normal = vatCofactorTimes(stretch, rest.normal) / pow(volume, 1.0 / 3.0);
        moved.tangent = stretch * rest.tangent;
    }
    vec3 translation = frames.rangeMin + (placement.xyz * 0.5 + 0.5) * frames.rangeSize;
    moved.position = translation + vatRotate(rotation, moved.position);
    moved.normal = vatRotate(rotation, moved.normal);
    moved.tangent = vatRotate(rotation, moved.tangent);
    return moved;
}

VatVertex vatDeform(VatFrames frames, ivec2 cell, VatVertex rest) {
    VatVertex sum = VatVertex(vec3(0.0), vec3(0.0), vec3(0.0), rest.color);
    int slot = 0;
    int total = 0;
    // The weights sum to exactly 65535, which shows a list's end without another fetch.
    do {
        ivec4 bytes = vatBytes(vatInfluences, vatTexel(vatLayout, cell, slot));
        int share = bytes.z * 256 + bytes.w;
        float weight = float(share) * (1.0 / 65535.0);
        VatVertex moved = vatSkin(frames, bytes.x * 256 + bytes.y, rest);
        sum.position += weight * moved.position;
        sum.normal += weight * moved.normal;
        sum.tangent += weight * moved.tangent;
        total += share;
        slot++;
    } while (total > 0 && total < 65535 && slot < int(vatBones.y));
    // An empty list leaves the vertex as the mesh has it.
    sum.position = total > 0 ? sum.position : rest.position;
    sum.normal = vatUnit(sum.normal, rest.normal);
    sum.tangent = vatUnit(sum.tangent, rest.tangent);
    return sum;
}

#elif defined(VAT_BASIS)

// One of the three numbers of 10 bits in each word, from -1 to 1.
vec4 vatField(ivec4 words, int field) {
    return vec4(((words >> ivec4(10 * field)) & ivec4(1023)) - ivec4(512)) * (1.0 / 511.0);
}

VatVertex vatDeform(VatFrames frames, ivec2 cell, VatVertex rest) {
    vec4 header = vatExact(vatVectors, vatEntry(cell.y, vatBasis.w));
    int counts = int(header.z);
    int firstNormal = counts & 255;
    int firstTangent = firstNormal + ((counts >> 8) & 255);
    int groups = firstTangent + (counts >> 16);
    int start = int(header.x) + cell.x * groups;
    ivec2 place = vatEntry(int(header.y), 3.0);
    VatVertex moved = rest;
    int group = 0;
    // A texel of weights serves three groups. `place` is a group's field, and its texel.
    while (group < groups) {
        ivec4 before = vatWords(vatPositions, vatPointTexel(vatBasis, place.y, frames.first));
        ivec4 after = vatWords(vatPositions, vatPointTexel(vatBasis, place.y, frames.second));
        do {
            vec4 rootBefore = vatField(before, place.x);
            vec4 rootAfter = vatField(after, place.x);
            vec4 weights = mix(rootBefore * abs(rootBefore), rootAfter * abs(rootAfter), frames.blend);
            ivec4 words = vatWords(vatVectors, vatEntry(start + group, vatBasis.w));
            vec3 term = vec3(
                dot(weights, vatField(words, 0)), dot(weights, vatField(words, 1)), dot(weights, vatField(words, 2)));
            moved.position += term * (group < firstNormal ? header.w : 0.0);
            moved.normal += term * (group >= firstNormal && group < firstTangent ? 2.0 : 0.0);
            moved.tangent += term * (group >= firstTangent ? 2.0 : 0.0);
            place.x += 1;
            group++;
        } while (place.x < 3 && group < groups);
        place = ivec2(0, place.y + 1);
    }
    moved.normal = vatUnit(moved.normal, rest.normal);
    moved.tangent = vatUnit(moved.tangent, rest.tangent);
    return moved;
}

#else

vec3 vatOctahedral(ivec2 bytes) {
    vec2 e = vec2(bytes) / 127.0 - 1.0;
    float z = 1.0 - abs(e.x) - abs(e.y);
    float fold = max(-z, 0.0);
    return normalize(vec3(e.x >= 0.0 ? e.x - fold : e.x + fold, e.y >= 0.0 ? e.y - fold : e.y + fold, z));
}

// A normal or a tangent, where the mesh has `own`.
vec3 vatDirection(highp sampler2D image, ivec2 texel, vec3 own) {
#ifdef VAT_PAIRED_DIRECTIONS
    ivec4 pair = vatBytes(image, ivec2(texel.x >> 1, texel.y));
    ivec2 bytes = (texel.x & 1) == 0 ? pair.xy : pair.zw;
    return (bytes.x & bytes.y) == 255 ? own : vatOctahedral(bytes);
#else
    return vatUnit(vatFetch(image, texel).xyz * 2.0 - 1.0, own);
#endif
}

VatVertex vatPointAt(VatFrames frames, ivec2 texel, VatVertex rest) {
    vec4 stored = vatPositionTexel(texel);
    VatVertex moved = rest;
    moved.position += frames.rangeMin + stored.xyz * frames.rangeSize;
#ifdef VAT_NORMALS
    moved.normal = vatDirection(vatNormals, texel, rest.normal);
#endif
#ifdef VAT_PACKED_NORMALS
    int code = vatInt(round(stored.w * 65535.0));
    moved.normal = vatOctahedral(ivec2(code >> 8, code & 255));
#endif
#ifdef VAT_TANGENTS
    moved.tangent = vatDirection(vatTangents, texel, rest.tangent);
#endif
#ifdef VAT_COLORS
    moved.color = vatFetch(vatColors, texel);
#endif
    return moved;
}

#ifdef VAT_FLUID

ivec4 vatLookupBytes(int entry) {
    return vatBytes(vatLookup, vatEntry(entry, vatFluid.x));
}

int vatLookupWord(int entry) {
    ivec4 bytes = vatLookupBytes(entry);
    return ((bytes.x * 256 + bytes.y) * 256 + bytes.z) * 256 + bytes.w;
}

// The texel of the point that a corner is on. Corners that a frame does not use meet on its first point.
ivec2 vatFluidTexel(int frame, ivec2 cell) {
    int corner = cell.y * int(vatLayout.x) + cell.x;
    int index = 0;
    if (corner < vatLookupWord(3 * frame + 1)) {
        int start = vatLookupWord(3 * frame);
        if (vatFluid.z > 3.0) {
            index = vatLookupWord(start + corner);
        } else {
            ivec4 bytes = vatLookupBytes(start + (corner >> 1));
            index = (corner & 1) == 0 ? bytes.x * 256 + bytes.y : bytes.z * 256 + bytes.w;
        }
    }
    return vatEntry(vatLookupWord(3 * frame + 2) + index, vatFluid.y);
}

VatVertex vatDeform(VatFrames frames, ivec2 cell, VatVertex rest) {
    ivec2 texel = vatFluidTexel(frames.first, cell);
    rest.position = vec3(0.0);
    rest.normal = vec3(0.0, 1.0, 0.0);
    VatVertex moved = vatPointAt(frames, texel, rest);
    if (vatFluid.w > 0.0) {
        vec3 carried = frames.rangeMin + vatPositionTexel(texel + ivec2(int(vatFluid.y), 0)).xyz * frames.rangeSize;
        moved.position = mix(moved.position, carried, frames.blend);
    }
    return moved;
}

#elif defined(VAT_SPRITE)

// A vertex of a particle whose shape has the axes `right`, `up` and `back`.
VatVertex vatParticle(VatFrames frames, ivec2 cell, VatVertex rest, vec3 right, vec3 up, vec3 back) {
    vec4 stored = mix(
        vatPositionTexel(vatTexel(vatLayout, cell, frames.first)),
        vatPositionTexel(vatTexel(vatLayout, cell, frames.second)),
        frames.blend);
    vec3 shape = (rest.position - vatSprite.y * vec3(vec2(cell), 0.0)) * (stored.w * vatSprite.x);
    VatVertex moved = rest;
    moved.position = frames.rangeMin + stored.xyz * frames.rangeSize + shape.x * right + shape.y * up + shape.z * back;
    moved.normal = rest.normal.x * right + rest.normal.y * up + rest.normal.z * back;
    moved.tangent = rest.tangent.x * right + rest.tangent.y * up + rest.tangent.z * back;
#ifdef VAT_COLORS
    moved.color = vatBlended(vatColors, frames, cell);
#endif
    return moved;
}

VatVertex vatDeform(VatFrames frames, ivec2 cell, VatVertex rest) {
    vec4 turn = vec4(0.0, 0.0, 0.0, 1.0);
#ifdef VAT_ROTATIONS
    turn = vatMixRotations(
        normalize(vatFetch(vatRotations, vatTexel(vatLayout, cell, frames.first)) * 2.0 - 1.0),
        normalize(vatFetch(vatRotations, vatTexel(vatLayout, cell, frames.second)) * 2.0 - 1.0),
        frames.blend);
#endif
    vec3 right = vatRotate(turn, vec3(1.0, 0.0, 0.0));
    vec3 up = vatRotate(turn, vec3(0.0, 1.0, 0.0));
    return vatParticle(frames, cell, rest, right, up, cross(right, up));
}

// `modelView` takes the mesh's space to one whose X, Y and Z are the view's right, up and back.
VatVertex vatCard(VatPlayback playback, vec2 indexUv, vec3 position, mat3 modelView) {
    // These are the inverse's first two columns. A mirror turns the first round, so that the card keeps its front.
    mat3 rows = transpose(modelView);
    vec3 right = vatUnit(cross(rows[1], rows[2]), vec3(1.0, 0.0, 0.0));
    vec3 up = vatUnit(cross(rows[2], rows[0]) * (determinant(rows) < 0.0 ? -1.0 : 1.0), vec3(0.0, 1.0, 0.0));
    VatVertex rest = VatVertex(position, vec3(0.0, 0.0, 1.0), vec3(1.0, 0.0, 0.0), vec4(1.0));
    return vatParticle(playback.current, vatCell(indexUv), rest, right, up, vatUnit(cross(right, up), rest.normal));
}

#else

VatVertex vatDeform(VatFrames frames, ivec2 cell, VatVertex rest) {
    return vatMixVertices(
        vatPointAt(frames, vatTexel(vatLayout, cell, frames.first), rest),
        vatPointAt(frames, vatTexel(vatLayout, cell, frames.second), rest),
        frames.blend);
}

#endif

#endif

// `indexUv` has glTF's V, from the top. Pass any tangent if the mesh has none.
VatVertex vatVertex(VatPlayback playback, vec2 indexUv, vec3 position, vec3 normal, vec3 tangent) {
    ivec2 cell = vatCell(indexUv);
    VatVertex rest = VatVertex(position, normal, tangent, vec4(1.0));
#if defined(VAT_FLUID) || defined(VAT_SPRITE)
    return vatDeform(playback.current, cell, rest);
#else
    // Joints are stored in the model's space, where each would fade along an arc of its own and the
    // body would come apart. So each clip is posed whole, and the vertices are mixed.
    VatFrames frames = playback.current;
    VatVertex current = rest;
    VatVertex moved = rest;
    int turn = 0;
    do {
        current = moved;
        moved = vatDeform(frames, cell, rest);
        frames = playback.previous;
        turn++;
    } while (playback.weight < 1.0 && turn < 2);
    if (playback.weight < 1.0) {
        moved = vatMixVertices(moved, current, playback.weight);
    }
    return moved;
#endif
}

#ifdef VAT_UVS

vec2 vatFluidUv(VatPlayback playback, vec2 indexUv) {
    vec4 bytes = round(vatFetch(vatUvs, vatFluidTexel(playback.current.first, vatCell(indexUv))) * 255.0);
    return vatUvRange.xy + (bytes.xz * 256.0 + bytes.yw) / 65535.0 * vatUvRange.zw;
}

#endif

#ifdef VAT_ATTRIBUTES

vec4 vatAttributesOf(VatPlayback playback, vec2 indexUv) {
    ivec2 cell = vatCell(indexUv);
#ifdef VAT_FLUID
    vec4 values = vatFetch(vatAttributes, vatFluidTexel(playback.current.first, cell));
#else
    vec4 values = vatBlended(vatAttributes, playback.current, cell);
#ifndef VAT_SPRITE
    if (playback.weight < 1.0) {
        values = mix(vatBlended(vatAttributes, playback.previous, cell), values, playback.weight);
    }
#endif
#endif
    return values;
}

#endif

#ifdef VAT_SOCKETS

vec4 vatSocketTexel(int socket, int part, int frame) {
    return vatExact(vatSockets, vatPointTexel(vatSocketLayout, socket * 4 + part, frame));
}

VatTransform vatSocketAt(int socket, int frame) {
    return VatTransform(
        vatSocketTexel(socket, 0, frame).xyz,
        vatSocketTexel(socket, 1, frame),
        vatSocketTexel(socket, 2, frame).xyz);
}

// Between frames a socket swings about its anchor. The translation that comes back is that of its
// origin, which in a cross-fade goes in a straight line, as the vertices around it do.
VatTransform vatSocketIn(VatFrames frames, int socket) {
    VatTransform pose = vatMixTransforms(
        vatSocketAt(socket, frames.first), vatSocketAt(socket, frames.second), frames.blend);
    vec3 anchor = vatSocketTexel(socket, 3, frames.first).xyz;
    pose.translation -= vatRotate(pose.rotation, pose.scale * anchor);
    return pose;
}

mat4 vatSocket(VatPlayback playback, int socket) {
    VatTransform pose = vatSocketIn(playback.current, socket);
    if (playback.weight < 1.0) {
        pose = vatMixTransforms(vatSocketIn(playback.previous, socket), pose, playback.weight);
    }
    return mat4(
        vec4(vatRotate(pose.rotation, vec3(pose.scale.x, 0.0, 0.0)), 0.0),
        vec4(vatRotate(pose.rotation, vec3(0.0, pose.scale.y, 0.0)), 0.0),
        vec4(vatRotate(pose.rotation, vec3(0.0, 0.0, pose.scale.z)), 0.0),
        vec4(pose.translation, 1.0));
}

VatVertex vatAttach(VatPlayback playback, int socket, vec3 position, vec3 normal, vec3 tangent) {
    mat4 placement = vatSocket(playback, socket);
    return VatVertex(
        (placement * vec4(position, 1.0)).xyz,
        vatUnit(vatCofactorTimes(mat3(placement), normal), normal),
        vatUnit(mat3(placement) * tangent, tangent),
        vec4(1.0));
}

#endif

bool vatInMask(vec4 mask, int bit) {
    vec2 pair = bit < 48 ? mask.xy : mask.zw;
    return ((int(bit % 48 < 24 ? pair.x : pair.y) >> (bit % 24)) & 1) == 1;
}

#ifdef VAT_PARTS

VatPart vatPart(vec2 indexUv, vec4 mask) {
    vec2 cell = floor(indexUv * vatLayout.xy);
    // A binary search finds the last section that starts at or before the vertex's texel.
    vec4 section = vatExact(vatSections, ivec2(0, 0));
    int low = 1;
    int high = textureSize(vatSections, 0).x;
#ifdef VAT_FLOATS_AS_BYTES
    high /= 4;
#endif
    while (low < high) {
        int middle = (low + high) >> 1;
        vec4 other = vatExact(vatSections, ivec2(middle, 0));
        if (other.y < cell.y || (other.y == cell.y && other.x <= cell.x)) {
            section = other;
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return VatPart(section.z < 0.0 || vatInMask(mask, int(section.z)), section.w);
}

#endif

// Tangents need no such function: they are `model * tangent`.
vec3 vatTransformNormal(mat3 model, vec3 normal) {
    return vatUnit(vatCofactorTimes(model, normal), normal);
}

// Multiply a glTF normal map's (2 * texel - 1) by the result. `handedness` is the mesh's TANGENT.w,
// negated if the instance is mirrored.
mat3 vatTangentFrame(vec3 normal, vec3 tangent, float handedness) {
    vec3 n = normalize(normal);
    vec3 t = vatUnit(tangent - n * dot(n, tangent), vec3(0.0));
    return mat3(t, cross(n, t) * handedness, n);
}

// The position is the animated one, in the normal's space; the UV is the normal map's, with glTF's V.
// Mirrored UVs, mirrored instances and the direction of the screen's Y need no correction.
mat3 vatDerivativeFrame(vec3 normal, vec3 positionDx, vec3 positionDy, vec2 uvDx, vec2 uvDy) {
    float winding = sign(uvDx.x * uvDy.y - uvDx.y * uvDy.x);
    vec3 right = (positionDx * uvDy.y - positionDy * uvDx.y) * winding;
    vec3 up = (positionDx * uvDy.x - positionDy * uvDx.x) * winding;
    return vatTangentFrame(normal, right, dot(cross(normal, right), up) < 0.0 ? -1.0 : 1.0);
}
