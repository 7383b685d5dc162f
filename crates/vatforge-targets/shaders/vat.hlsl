// The vatforge decoder for HLSL, shader model 4 and later. It is the twin of vat.glsl, whose header
// describes the defines, textures, uniforms and entry points. Matrices are used as mul(matrix, vector).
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

// A joint or a socket. Its scale is a symmetric matrix: diagonal `scale`, and `shear` (xy, yz, zx).
struct VatTransform {
    float3 translation;
    float4 rotation;
    float3 scale;
    float3 shear;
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

// Where a cell of a frame's block is in the image.
int2 vatTexel(float4 grid, int2 cell, int frame) {
    uint perRow = uint(grid.z);
    return cell + int2(uint(frame) % perRow, uint(frame) / perRow) * int2(grid.xy);
}

int2 vatPointTexel(float4 grid, int index, int frame) {
    uint columns = uint(grid.x);
    return vatTexel(grid, int2(uint(index) % columns, uint(index) / columns), frame);
}

int2 vatCell(float2 indexUv) {
    return int2(floor(indexUv * vatLayout.xy));
}

// Where an entry is in an image that is one block.
int2 vatEntry(int entry, float columns) {
    return int2(uint(entry) % uint(columns), uint(entry) / uint(columns));
}

float4 vatBlended(Texture2D<float4> image, VatFrames frames, int2 cell) {
    return lerp(
        vatFetch(image, vatTexel(vatLayout, cell, frames.first)),
        vatFetch(image, vatTexel(vatLayout, cell, frames.second)),
        frames.blend);
}

float4 vatPositionTexel(int2 texel) {
#ifdef VAT_SPLIT
    float4 high = round(vatFetch(vatPositions, texel) * 255.0);
    float4 low = round(vatFetch(vatPositionsLow, texel) * 255.0);
    return (high * 256.0 + low) / 65535.0;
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

VatPlayback vatCrossFade(float3 state, float3 previous, float2 fade, float clock) {
    VatPlayback playback = vatPlay(state, clock);
    if (fade.y > 0.0 && clock < fade.x + fade.y) {
        playback.previous = vatFrames(previous, clock);
        playback.weight = clamp((clock - fade.x) / fade.y, 0.0, 1.0);
    }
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
        lerp(a.scale, b.scale, amount),
        lerp(a.shear, b.shear, amount)};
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

float4 vatJointTexel(int joint, int part, int frame) {
    return vatPositionTexel(vatPointTexel(vatBoneLayout, joint * int(vatBones.x) + part, frame));
}

VatTransform vatJointAt(VatFrames frames, int joint, int frame) {
    float4 placement = vatJointTexel(joint, 0, frame);
    float4 rotation = normalize(vatJointTexel(joint, 1, frame) * 2.0 - 1.0);
    float3 scale = (float3)(placement.w * 2.0 - 1.0);
    float3 shear = (float3)0.0;
    if (vatBones.x > 3.0) {
        scale = vatJointTexel(joint, 2, frame).xyz * 2.0 - 1.0;
        shear = vatJointTexel(joint, 3, frame).xyz * 2.0 - 1.0;
    }
    float3 translation = frames.rangeMin + placement.xyz * frames.rangeSize;
    VatTransform result = {translation, rotation, scale * vatBones.z, shear * vatBones.z};
    return result;
}

VatTransform vatJointIn(VatFrames frames, int joint) {
    return vatMixTransforms(
        vatJointAt(frames, joint, frames.first), vatJointAt(frames, joint, frames.second), frames.blend);
}

VatVertex vatSkin(VatFrames frames, int joint, VatVertex rest) {
    VatTransform pose = vatJointIn(frames, joint);
    float3 pivot = vatPivotMin.xyz + vatJointTexel(joint, 0, int(vatBones.w)).xyz * vatPivotSize.xyz;
    float3x3 stretch = float3x3(
        float3(pose.scale.x, pose.shear.x, pose.shear.z),
        float3(pose.shear.x, pose.scale.y, pose.shear.y),
        float3(pose.shear.z, pose.shear.y, pose.scale.z));
    float3 normal = rest.normal * pose.scale.x;
    if (vatBones.x > 3.0) {
        float volume = max(abs(determinant(stretch)), 1e-12);
        normal = vatCofactorTimes(stretch, rest.normal) / pow(volume, 1.0 / 3.0);
    }
    VatVertex result = {
        pose.translation + vatRotate(pose.rotation, mul(stretch, rest.position - pivot)),
        vatRotate(pose.rotation, normal),
        vatRotate(pose.rotation, mul(stretch, rest.tangent)),
        rest.color};
    return result;
}

VatVertex vatDeform(VatFrames frames, int2 cell, VatVertex rest) {
    VatVertex sum = {(float3)0.0, (float3)0.0, (float3)0.0, rest.color};
    [loop] for (int slot = 0; slot < int(vatBones.y); slot++) {
        float4 bytes = round(vatFetch(vatInfluences, vatTexel(vatLayout, cell, slot)) * 255.0);
        float weight = (bytes.z * 256.0 + bytes.w) / 65535.0;
        if (weight == 0.0) {
            break; // Influences are stored strongest first.
        }
        VatVertex moved = vatSkin(frames, int(bytes.x * 256.0 + bytes.y), rest);
        sum.position += weight * moved.position;
        sum.normal += weight * moved.normal;
        sum.tangent += weight * moved.tangent;
    }
    sum.normal = vatUnit(sum.normal, rest.normal);
    sum.tangent = vatUnit(sum.tangent, rest.tangent);
    return sum;
}

#else

float3 vatUnpackNormal(float alpha) {
    float code = round(alpha * 65535.0);
    float high = floor(code / 256.0);
    float2 e = float2(high, code - high * 256.0) / 127.0 - 1.0;
    float z = 1.0 - abs(e.x) - abs(e.y);
    float fold = max(-z, 0.0);
    return normalize(float3(e.x >= 0.0 ? e.x - fold : e.x + fold, e.y >= 0.0 ? e.y - fold : e.y + fold, z));
}

VatVertex vatPointAt(VatFrames frames, int2 texel, VatVertex rest) {
    float4 stored = vatPositionTexel(texel);
    VatVertex moved = rest;
    moved.position += frames.rangeMin + stored.xyz * frames.rangeSize;
#ifdef VAT_NORMALS
    moved.normal = vatUnit(vatFetch(vatNormals, texel).xyz * 2.0 - 1.0, rest.normal);
#endif
#ifdef VAT_PACKED_NORMALS
    moved.normal = vatUnpackNormal(stored.w);
#endif
#ifdef VAT_TANGENTS
    moved.tangent = vatUnit(vatFetch(vatTangents, texel).xyz * 2.0 - 1.0, rest.tangent);
#endif
#ifdef VAT_COLORS
    moved.color = vatFetch(vatColors, texel);
#endif
    return moved;
}

#ifdef VAT_FLUID

int4 vatLookupBytes(int entry) {
    return int4(round(vatFetch(vatLookup, vatEntry(entry, vatFluid.x)) * 255.0));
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
    VatVertex moved = vatDeform(playback.current, cell, rest);
#if !defined(VAT_FLUID) && !defined(VAT_SPRITE)
    // Joints are stored in the model's space, where each would fade along an arc of its own and the
    // body would come apart. So each clip is posed whole, and the vertices are mixed.
    if (playback.weight < 1.0) {
        moved = vatMixVertices(vatDeform(playback.previous, cell, rest), moved, playback.weight);
    }
#endif
    return moved;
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
        vatSocketTexel(socket, 2, frame).xyz,
        (float3)0.0};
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
