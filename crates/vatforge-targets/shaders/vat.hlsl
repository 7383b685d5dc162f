// The vatforge decoder for HLSL, shader model 4 and later. It is the twin of vat.glsl, whose header
// describes the defines, textures, uniforms and entry points. Matrices are used as mul(matrix, vector).
// It has no VAT_FLOATS_AS_BYTES.
//
// Three more defines say where the textures and uniforms live:
//   VAT_NO_DECLARATIONS   the host has declared them, as Unity's Shader Graph does
//   VAT_AS_STRUCT         they and the functions are members of a struct VatDecoder, so that this file
//                         can stand inside a function, as in Unreal's Custom node
//   VAT_LIGHTING_ONLY     there are none, and only the last three functions are wanted
// There is no include guard, because Unreal pastes the file into more than one function.

// The two stored frames around one moment of one clip.
struct VatFrames {
    int first;
    int second;
    float blend;
    float3 rangeMin;
    float3 rangeSize;
};

struct VatPlayback {
    VatFrames current;
    VatFrames previous;
    float weight; // Of `current`.
};

struct VatVertex {
    float3 position;
    float3 normal;
    float3 tangent;
    float4 color; // White unless VAT_COLORS.
};

struct VatPart {
    bool shown; // If not, put the vertex outside the view. Its whole triangle goes with it.
    float tint; // 1 where the instance's colour applies, and 0 where it is spared.
};

// Two of a joint's parts, each from -1 to 1.
struct VatPair {
    float4 first;
    float4 second;
};

// A socket's pose.
struct VatTransform {
    float3 translation;
    float4 rotation;
    float3 scale;
};

#ifdef VAT_AS_STRUCT
struct VatDecoder {
#endif

#if !defined(VAT_NO_DECLARATIONS) && !defined(VAT_LIGHTING_ONLY)
Texture2D<float4> vatClips;
Texture2D<float4> vatPositions;
float4 vatLayout;
#ifdef VAT_SPLIT
Texture2D<float4> vatPositionsLow;
#endif
#ifdef VAT_NORMALS
Texture2D<float4> vatNormals;
#endif
#ifdef VAT_TANGENTS
Texture2D<float4> vatTangents;
#endif
#ifdef VAT_COLORS
Texture2D<float4> vatColors;
#endif
#ifdef VAT_BONES
Texture2D<float4> vatInfluences;
float4 vatBoneLayout;
float4 vatBones;
float4 vatPivotMin;
float4 vatPivotSize;
#endif
#ifdef VAT_BASIS
Texture2D<float4> vatVectors;
float4 vatBasis;
#endif
#ifdef VAT_SOCKETS
Texture2D<float4> vatSockets;
float4 vatSocketLayout;
#endif
#ifdef VAT_PARTS
Texture2D<float4> vatSections;
#endif
#ifdef VAT_FLUID
Texture2D<float4> vatLookup;
float4 vatFluid;
#endif
#ifdef VAT_UVS
Texture2D<float4> vatUvs;
float4 vatUvRange;
#endif
#ifdef VAT_SPRITE
float4 vatSprite;
#endif
#ifdef VAT_ROTATIONS
Texture2D<float4> vatRotations;
#endif
#ifdef VAT_ATTRIBUTES
Texture2D<float4> vatAttributes;
#endif
#endif

float3 vatUnit(float3 v, float3 fallback) {
    float squared = dot(v, v);
    return squared > 1e-30 ? v * rsqrt(squared) : fallback;
}

// The cofactor matrix is the inverse transpose times the determinant, and exists for flat scales too.
float3 vatCofactorTimes(float3x3 m, float3 v) {
    float3 result = float3(dot(cross(m[1], m[2]), v), dot(cross(m[2], m[0]), v), dot(cross(m[0], m[1]), v));
    return determinant(m) < 0.0 ? -result : result;
}

#ifndef VAT_LIGHTING_ONLY

int vatHeight(Texture2D<float4> image) {
    uint width, height;
    image.GetDimensions(width, height);
    return int(height);
}

float4 vatFetch(Texture2D<float4> image, int2 texel) {
#ifdef VAT_FLIP_ROWS
    return image.Load(int3(texel.x, vatHeight(image) - 1 - texel.y, 0));
#else
    return image.Load(int3(texel, 0));
#endif
}

// Where an entry is in an image that is one block. Dividing integers is slow, so the row is estimated, at most one short.
int2 vatEntry(int entry, float columns) {
    int row = int(float(entry) * (0.99999 / columns));
    int column = entry - row * int(columns);
    return column < int(columns) ? int2(column, row) : int2(column - int(columns), row + 1);
}

// Where a cell of a frame's block is in the image.
int2 vatTexel(float4 grid, int2 cell, int frame) {
    return cell + vatEntry(frame, grid.z) * int2(grid.xy);
}

int2 vatPointTexel(float4 grid, int index, int frame) {
    return vatTexel(grid, vatEntry(index, grid.x), frame);
}

int2 vatCell(float2 indexUv) {
    return int2(floor(indexUv * vatLayout.xy));
}

int4 vatBytes(Texture2D<float4> image, int2 texel) {
    return int4(vatFetch(image, texel) * 255.0 + 0.5);
}

// The four whole numbers of 30 bits that a texel's floats carry.
int4 vatWords(Texture2D<float4> image, int2 texel) {
    return asint(vatFetch(image, texel)) - 8388608;
}

float4 vatBlended(Texture2D<float4> image, VatFrames frames, int2 cell) {
    return lerp(
        vatFetch(image, vatTexel(vatLayout, cell, frames.first)),
        vatFetch(image, vatTexel(vatLayout, cell, frames.second)),
        frames.blend);
}

float4 vatPositionTexel(int2 texel) {
#if defined(VAT_ELEVEN_BITS)
    int4 bytes = vatBytes(vatPositions, texel);
    int3 low = int3(bytes.w >> 5, (bytes.w >> 2) & 7, (bytes.w & 3) << 1);
    return float4(float3(bytes.xyz * 8 + low) / 2048.0, 1.0);
#elif defined(VAT_SPLIT)
    return float4(vatBytes(vatPositions, texel) * 256 + vatBytes(vatPositionsLow, texel)) / 65535.0;
#else
    return vatFetch(vatPositions, texel);
#endif
}

// Where a jump stands in its clip, counted in regular frames.
float vatJumpPlace(int row, int jump) {
    float4 four = vatFetch(vatClips, int2(3 + (jump >> 2), row));
    float2 pair = (jump & 2) == 0 ? four.xy : four.zw;
    return (jump & 1) == 0 ? pair.x : pair.y;
}

// The nearest stored frames on either side of a place that have no jump between them. `xy` is the
// two frames, counted from the clip's first, and `zw` is their places.
float4 vatStops(int row, float place, float last, int jumps) {
    // The margin keeps a time that lands a rounding error short of a frame or a jump on it.
    float reach = place + 0.001;
    float whole = min(floor(reach), last);
    float next = min(whole + 1.0, last);
    float4 stops = float4(whole, next, whole, next);
#ifndef VAT_NO_JUMPS
    // A binary search ends on the jumps nearest the place, so they are the last to be kept.
    int low = 0;
    int high = jumps;
    [loop] while (low < high) {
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

VatFrames vatFrames(float3 state, float clock) {
    int row = clamp(int(state.x + 0.5), 0, vatHeight(vatClips) - 1);
    float4 timing = vatFetch(vatClips, int2(0, row));
    float4 minAndLoop = vatFetch(vatClips, int2(1, row));
    float4 sizeAndInterpolate = vatFetch(vatClips, int2(2, row));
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
    float4 stops = vatStops(row, place, last, int(timing.w) - 1);
    float span = stops.w - stops.z;
    float blend = span > 0.0 ? clamp((place - stops.z) / span, 0.0, 1.0) : 0.0;
    VatFrames result = {
        int(timing.x + stops.x),
        int(timing.x + stops.y),
        blend * sizeAndInterpolate.w,
        minAndLoop.xyz,
        sizeAndInterpolate.xyz};
    return result;
}

VatPlayback vatPlay(float3 state, float clock) {
    VatFrames frames = vatFrames(state, clock);
    VatPlayback result = {frames, frames, 1.0};
    return result;
}

// Some drivers run both sides of a branch, but none runs a pass of a loop that no vertex needs. So here and
// in vatVertex, a fade is a second pass.
VatPlayback vatCrossFade(float3 state, float3 previous, float2 fade, float clock) {
    bool isFading = fade.y > 0.0 && clock < fade.x + fade.y;
    VatPlayback playback = (VatPlayback)0;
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

float3 vatRotate(float4 q, float3 v) {
    return v + 2.0 * cross(q.xyz, cross(q.xyz, v) + q.w * v);
}

float4 vatMixRotations(float4 a, float4 b, float amount) {
    return normalize(lerp(a, dot(a, b) < 0.0 ? -b : b, amount));
}

VatTransform vatMixTransforms(VatTransform a, VatTransform b, float amount) {
    VatTransform result = {
        lerp(a.translation, b.translation, amount),
        vatMixRotations(a.rotation, b.rotation, amount),
        lerp(a.scale, b.scale, amount)};
    return result;
}

VatVertex vatMixVertices(VatVertex a, VatVertex b, float amount) {
    VatVertex result = {
        lerp(a.position, b.position, amount),
        vatUnit(lerp(a.normal, b.normal, amount), a.normal),
        vatUnit(lerp(a.tangent, b.tangent, amount), a.tangent),
        lerp(a.color, b.color, amount)};
    return result;
}

#ifdef VAT_BONES

VatPair vatJointPair(int joint, int pair, int frame) {
#ifdef VAT_PACKED_JOINTS
    int4 words = vatWords(vatPositions, vatPointTexel(vatBoneLayout, joint * int(vatBones.x) + pair, frame));
    float4 first = float4((words >> 15) - 16383) * (1.0 / 16383.0);
    float4 second = float4((words & 32767) - 16383) * (1.0 / 16383.0);
#else
    int index = joint * int(vatBones.x) + 2 * pair;
    float4 first = vatPositionTexel(vatPointTexel(vatBoneLayout, index, frame)) * 2.0 - 1.0;
    float4 second = vatPositionTexel(vatPointTexel(vatBoneLayout, index + 1, frame)) * 2.0 - 1.0;
#endif
    VatPair result = {first, second};
    return result;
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
    float4 placement = lerp(before.first, after.first, frames.blend);
#ifdef VAT_PACKED_JOINTS
    // With 15 bits, the two have unit length already.
    float4 rotation = vatMixRotations(before.second, after.second, frames.blend);
#else
    float4 rotation = vatMixRotations(normalize(before.second), normalize(after.second), frames.blend);
#endif
    VatPair pivot = vatJointPair(joint, 0, int(vatBones.w));
    float3 arm = rest.position - (vatPivotMin.xyz + (pivot.first.xyz * 0.5 + 0.5) * vatPivotSize.xyz);
    float scale = placement.w * vatBones.z;
    VatVertex moved = {arm * scale, rest.normal * scale, rest.tangent * scale, rest.color};
    if (vatHasUnevenScale()) {
        before = vatJointPair(joint, 1, frames.first);
        after = vatJointPair(joint, 1, frames.second);
        float3 diagonal = lerp(before.first.xyz, after.first.xyz, frames.blend) * vatBones.z;
        float3 shear = lerp(before.second.xyz, after.second.xyz, frames.blend) * vatBones.z;
        float3x3 stretch = float3x3(
            float3(diagonal.x, shear.x, shear.z),
            float3(shear.x, diagonal.y, shear.y),
            float3(shear.z, shear.y, diagonal.z));
        float volume = max(abs(determinant(stretch)), 1e-12);
        moved.position = mul(stretch, arm);
        moved.normal = vatCofactorTimes(stretch, rest.normal) / pow(volume, 1.0 / 3.0);
        moved.tangent = mul(stretch, rest.tangent);
    }
    float3 translation = frames.rangeMin + (placement.xyz * 0.5 + 0.5) * frames.rangeSize;
    moved.position = translation + vatRotate(rotation, moved.position);
    moved.normal = vatRotate(rotation, moved.normal);
    moved.tangent = vatRotate(rotation, moved.tangent);
    return moved;
}

VatVertex vatDeform(VatFrames frames, int2 cell, VatVertex rest) {
    VatVertex sum = {(float3)0.0, (float3)0.0, (float3)0.0, rest.color};
    int slot = 0;
    int total = 0;
    // The weights sum to exactly 65535, which shows a list's end without another fetch.
    do {
        int4 bytes = vatBytes(vatInfluences, vatTexel(vatLayout, cell, slot));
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
float4 vatField(int4 words, int field) {
    return float4(((words >> (10 * field)) & 1023) - 512) * (1.0 / 511.0);
}

VatVertex vatDeform(VatFrames frames, int2 cell, VatVertex rest) {
    float4 header = vatFetch(vatVectors, vatEntry(cell.y, vatBasis.w));
    int counts = int(header.z);
    int firstNormal = counts & 255;
    int firstTangent = firstNormal + ((counts >> 8) & 255);
    int groups = firstTangent + (counts >> 16);
    int start = int(header.x) + cell.x * groups;
    int2 place = vatEntry(int(header.y), 3.0);
    VatVertex moved = rest;
    int group = 0;
    // A texel of weights serves three groups. `place` is a group's field, and its texel.
    [loop] while (group < groups) {
        int4 before = vatWords(vatPositions, vatPointTexel(vatBasis, place.y, frames.first));
        int4 after = vatWords(vatPositions, vatPointTexel(vatBasis, place.y, frames.second));
        do {
            float4 rootBefore = vatField(before, place.x);
            float4 rootAfter = vatField(after, place.x);
            float4 weights = lerp(rootBefore * abs(rootBefore), rootAfter * abs(rootAfter), frames.blend);
            int4 words = vatWords(vatVectors, vatEntry(start + group, vatBasis.w));
            float3 term = float3(
                dot(weights, vatField(words, 0)), dot(weights, vatField(words, 1)), dot(weights, vatField(words, 2)));
            moved.position += term * (group < firstNormal ? header.w : 0.0);
            moved.normal += term * (group >= firstNormal && group < firstTangent ? 2.0 : 0.0);
            moved.tangent += term * (group >= firstTangent ? 2.0 : 0.0);
            place.x += 1;
            group++;
        } while (place.x < 3 && group < groups);
        place = int2(0, place.y + 1);
    }
    moved.normal = vatUnit(moved.normal, rest.normal);
    moved.tangent = vatUnit(moved.tangent, rest.tangent);
    return moved;
}

#else

float3 vatOctahedral(int2 bytes) {
    float2 e = float2(bytes) / 127.0 - 1.0;
    float z = 1.0 - abs(e.x) - abs(e.y);
    float fold = max(-z, 0.0);
    return normalize(float3(e.x >= 0.0 ? e.x - fold : e.x + fold, e.y >= 0.0 ? e.y - fold : e.y + fold, z));
}

// A normal or a tangent, where the mesh has `own`.
float3 vatDirection(Texture2D<float4> image, int2 texel, float3 own) {
#ifdef VAT_PAIRED_DIRECTIONS
    int4 pair = vatBytes(image, int2(texel.x >> 1, texel.y));
    int2 bytes = (texel.x & 1) == 0 ? pair.xy : pair.zw;
    return (bytes.x & bytes.y) == 255 ? own : vatOctahedral(bytes);
#else
    return vatUnit(vatFetch(image, texel).xyz * 2.0 - 1.0, own);
#endif
}

VatVertex vatPointAt(VatFrames frames, int2 texel, VatVertex rest) {
    float4 stored = vatPositionTexel(texel);
    VatVertex moved = rest;
    moved.position += frames.rangeMin + stored.xyz * frames.rangeSize;
#ifdef VAT_NORMALS
    moved.normal = vatDirection(vatNormals, texel, rest.normal);
#endif
#ifdef VAT_PACKED_NORMALS
    int code = int(round(stored.w * 65535.0));
    moved.normal = vatOctahedral(int2(code >> 8, code & 255));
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

int4 vatLookupBytes(int entry) {
    return vatBytes(vatLookup, vatEntry(entry, vatFluid.x));
}

int vatLookupWord(int entry) {
    int4 bytes = vatLookupBytes(entry);
    return ((bytes.x * 256 + bytes.y) * 256 + bytes.z) * 256 + bytes.w;
}

// The texel of the point that a corner is on. Corners that a frame does not use meet on its first point.
int2 vatFluidTexel(int frame, int2 cell) {
    int corner = cell.y * int(vatLayout.x) + cell.x;
    int index = 0;
    if (corner < vatLookupWord(3 * frame + 1)) {
        int start = vatLookupWord(3 * frame);
        if (vatFluid.z > 3.0) {
            index = vatLookupWord(start + corner);
        } else {
            int4 bytes = vatLookupBytes(start + (corner >> 1));
            index = (corner & 1) == 0 ? bytes.x * 256 + bytes.y : bytes.z * 256 + bytes.w;
        }
    }
    return vatEntry(vatLookupWord(3 * frame + 2) + index, vatFluid.y);
}

VatVertex vatDeform(VatFrames frames, int2 cell, VatVertex rest) {
    int2 texel = vatFluidTexel(frames.first, cell);
    rest.position = (float3)0.0;
    rest.normal = float3(0.0, 1.0, 0.0);
    VatVertex moved = vatPointAt(frames, texel, rest);
    if (vatFluid.w > 0.0) {
        float3 carried = frames.rangeMin + vatPositionTexel(texel + int2(int(vatFluid.y), 0)).xyz * frames.rangeSize;
        moved.position = lerp(moved.position, carried, frames.blend);
    }
    return moved;
}

#elif defined(VAT_SPRITE)

// A vertex of a particle whose shape has the axes `right`, `up` and `back`.
VatVertex vatParticle(VatFrames frames, int2 cell, VatVertex rest, float3 right, float3 up, float3 back) {
    float4 stored = lerp(
        vatPositionTexel(vatTexel(vatLayout, cell, frames.first)),
        vatPositionTexel(vatTexel(vatLayout, cell, frames.second)),
        frames.blend);
    float3 shape = (rest.position - vatSprite.y * float3(float2(cell), 0.0)) * (stored.w * vatSprite.x);
    VatVertex moved = rest;
    moved.position = frames.rangeMin + stored.xyz * frames.rangeSize + shape.x * right + shape.y * up + shape.z * back;
    moved.normal = rest.normal.x * right + rest.normal.y * up + rest.normal.z * back;
    moved.tangent = rest.tangent.x * right + rest.tangent.y * up + rest.tangent.z * back;
#ifdef VAT_COLORS
    moved.color = vatBlended(vatColors, frames, cell);
#endif
    return moved;
}

VatVertex vatDeform(VatFrames frames, int2 cell, VatVertex rest) {
    float4 turn = float4(0.0, 0.0, 0.0, 1.0);
#ifdef VAT_ROTATIONS
    turn = vatMixRotations(
        normalize(vatFetch(vatRotations, vatTexel(vatLayout, cell, frames.first)) * 2.0 - 1.0),
        normalize(vatFetch(vatRotations, vatTexel(vatLayout, cell, frames.second)) * 2.0 - 1.0),
        frames.blend);
#endif
    float3 right = vatRotate(turn, float3(1.0, 0.0, 0.0));
    float3 up = vatRotate(turn, float3(0.0, 1.0, 0.0));
    return vatParticle(frames, cell, rest, right, up, cross(right, up));
}

// `modelView` takes the mesh's space to one whose X, Y and Z are the view's right, up and back.
VatVertex vatCard(VatPlayback playback, float2 indexUv, float3 position, float3x3 modelView) {
    // These are the inverse's first two columns. A mirror turns the first round, so that the card keeps its front.
    float3 right = vatUnit(cross(modelView[1], modelView[2]), float3(1.0, 0.0, 0.0));
    float handedness = determinant(modelView) < 0.0 ? -1.0 : 1.0;
    float3 up = vatUnit(cross(modelView[2], modelView[0]) * handedness, float3(0.0, 1.0, 0.0));
    VatVertex rest = {position, float3(0.0, 0.0, 1.0), float3(1.0, 0.0, 0.0), (float4)1.0};
    return vatParticle(playback.current, vatCell(indexUv), rest, right, up, vatUnit(cross(right, up), rest.normal));
}

#else

VatVertex vatDeform(VatFrames frames, int2 cell, VatVertex rest) {
    return vatMixVertices(
        vatPointAt(frames, vatTexel(vatLayout, cell, frames.first), rest),
        vatPointAt(frames, vatTexel(vatLayout, cell, frames.second), rest),
        frames.blend);
}

#endif

#endif

// `indexUv` has glTF's V, from the top. Pass any tangent if the mesh has none.
VatVertex vatVertex(VatPlayback playback, float2 indexUv, float3 position, float3 normal, float3 tangent) {
    int2 cell = vatCell(indexUv);
    VatVertex rest = {position, normal, tangent, (float4)1.0};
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

float2 vatFluidUv(VatPlayback playback, float2 indexUv) {
    float4 bytes = round(vatFetch(vatUvs, vatFluidTexel(playback.current.first, vatCell(indexUv))) * 255.0);
    return vatUvRange.xy + (bytes.xz * 256.0 + bytes.yw) / 65535.0 * vatUvRange.zw;
}

#endif

#ifdef VAT_ATTRIBUTES

float4 vatAttributesOf(VatPlayback playback, float2 indexUv) {
    int2 cell = vatCell(indexUv);
#ifdef VAT_FLUID
    float4 values = vatFetch(vatAttributes, vatFluidTexel(playback.current.first, cell));
#else
    float4 values = vatBlended(vatAttributes, playback.current, cell);
#ifndef VAT_SPRITE
    if (playback.weight < 1.0) {
        values = lerp(vatBlended(vatAttributes, playback.previous, cell), values, playback.weight);
    }
#endif
#endif
    return values;
}

#endif

bool vatInMask(float4 mask, int bit) {
    uint place = uint(bit);
    float2 pair = place < 48u ? mask.xy : mask.zw;
    return ((uint(place % 48u < 24u ? pair.x : pair.y) >> (place % 24u)) & 1u) == 1u;
}

#ifdef VAT_PARTS

VatPart vatPart(float2 indexUv, float4 mask) {
    float2 cell = floor(indexUv * vatLayout.xy);
    uint width, height;
    vatSections.GetDimensions(width, height);
    // A binary search finds the last section that starts at or before the vertex's texel.
    float4 section = vatFetch(vatSections, int2(0, 0));
    int low = 1;
    int high = int(width);
    while (low < high) {
        int middle = (low + high) >> 1;
        float4 other = vatFetch(vatSections, int2(middle, 0));
        if (other.y < cell.y || (other.y == cell.y && other.x <= cell.x)) {
            section = other;
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    VatPart result = {section.z < 0.0 || vatInMask(mask, int(section.z)), section.w};
    return result;
}

#endif

#ifdef VAT_SOCKETS

float4 vatSocketTexel(int socket, int part, int frame) {
    return vatFetch(vatSockets, vatPointTexel(vatSocketLayout, socket * 4 + part, frame));
}

VatTransform vatSocketAt(int socket, int frame) {
    VatTransform result = {
        vatSocketTexel(socket, 0, frame).xyz,
        vatSocketTexel(socket, 1, frame),
        vatSocketTexel(socket, 2, frame).xyz};
    return result;
}

// Between frames a socket swings about its anchor. The translation that comes back is that of its
// origin, which in a cross-fade goes in a straight line, as the vertices around it do.
VatTransform vatSocketIn(VatFrames frames, int socket) {
    VatTransform pose = vatMixTransforms(
        vatSocketAt(socket, frames.first), vatSocketAt(socket, frames.second), frames.blend);
    float3 anchor = vatSocketTexel(socket, 3, frames.first).xyz;
    pose.translation -= vatRotate(pose.rotation, pose.scale * anchor);
    return pose;
}

float4x4 vatSocket(VatPlayback playback, int socket) {
    VatTransform pose = vatSocketIn(playback.current, socket);
    if (playback.weight < 1.0) {
        pose = vatMixTransforms(vatSocketIn(playback.previous, socket), pose, playback.weight);
    }
    return transpose(float4x4(
        float4(vatRotate(pose.rotation, float3(pose.scale.x, 0.0, 0.0)), 0.0),
        float4(vatRotate(pose.rotation, float3(0.0, pose.scale.y, 0.0)), 0.0),
        float4(vatRotate(pose.rotation, float3(0.0, 0.0, pose.scale.z)), 0.0),
        float4(pose.translation, 1.0)));
}

VatVertex vatAttach(VatPlayback playback, int socket, float3 position, float3 normal, float3 tangent) {
    float4x4 placement = vatSocket(playback, socket);
    VatVertex result = {
        mul(placement, float4(position, 1.0)).xyz,
        vatUnit(vatCofactorTimes((float3x3)placement, normal), normal),
        vatUnit(mul((float3x3)placement, tangent), tangent),
        (float4)1.0};
    return result;
}

#endif

#endif // VAT_LIGHTING_ONLY

// Tangents need no such function: they are `mul(model, tangent)`.
float3 vatTransformNormal(float3x3 model, float3 normal) {
    return vatUnit(vatCofactorTimes(model, normal), normal);
}

// Use as mul(frame, 2 * texel - 1) on a glTF normal map. `handedness` is the mesh's TANGENT.w,
// negated if the instance is mirrored.
float3x3 vatTangentFrame(float3 normal, float3 tangent, float handedness) {
    float3 n = normalize(normal);
    float3 t = vatUnit(tangent - n * dot(n, tangent), (float3)0.0);
    return transpose(float3x3(t, cross(n, t) * handedness, n));
}

// The position is the animated one, in the normal's space; the UV is the normal map's, with glTF's V.
// Mirrored UVs, mirrored instances and the direction of the screen's Y need no correction.
float3x3 vatDerivativeFrame(float3 normal, float3 positionDx, float3 positionDy, float2 uvDx, float2 uvDy) {
    float winding = sign(uvDx.x * uvDy.y - uvDx.y * uvDy.x);
    float3 right = (positionDx * uvDy.y - positionDy * uvDx.y) * winding;
    float3 up = (positionDx * uvDy.x - positionDy * uvDx.x) * winding;
    return vatTangentFrame(normal, right, dot(cross(normal, right), up) < 0.0 ? -1.0 : 1.0);
}

#ifdef VAT_AS_STRUCT
};
#endif
