// Reads the static meshes that vatforge writes: one mesh, with float attributes and everything embedded.

/**
 * @typedef {{size: number, data: Float32Array}} Attribute
 * @typedef {{attributes: Record<string, Attribute | undefined>, indices: Uint32Array, material: number | undefined}} Primitive
 * @typedef {{json: any, view: (index: number) => Uint8Array<ArrayBuffer>, primitives: Primitive[]}} Glb
 */

const MAGIC = 0x46546c67;
const FLOAT = 5126;
/** @type {Record<string, number>} */
const SIZES = { SCALAR: 1, VEC2: 2, VEC3: 3, VEC4: 4 };
/** @type {Record<number, Uint8ArrayConstructor | Uint16ArrayConstructor | Uint32ArrayConstructor | Float32ArrayConstructor>} */
const ARRAYS = { 5121: Uint8Array, 5123: Uint16Array, 5125: Uint32Array, [FLOAT]: Float32Array };

/**
 * @param {Uint8Array<ArrayBuffer>} bytes
 * @returns {Glb}
 */
export function parseGlb(bytes) {
  const header = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  need(bytes.length >= 20 && header.getUint32(0, true) === MAGIC && header.getUint32(8, true) <= bytes.length);
  const jsonEnd = 20 + header.getUint32(12, true);
  const json = JSON.parse(new TextDecoder().decode(bytes.subarray(20, jsonEnd)));
  const binary = bytes.subarray(jsonEnd + 8);
  /** @param {number} index */
  const view = (index) => {
    const { byteOffset = 0, byteLength } = json.bufferViews[index];
    return binary.subarray(byteOffset, byteOffset + byteLength);
  };
  need(json.meshes?.length === 1);
  const primitives = json.meshes[0].primitives.map((/** @type {any} */ primitive) => readPrimitive(primitive, json, view));
  return { json, view, primitives };
}

/**
 * @param {any} primitive
 * @param {any} json
 * @param {Glb['view']} view
 * @returns {Primitive}
 */
function readPrimitive(primitive, json, view) {
  /** @param {number} index */
  const read = (index) => {
    const { bufferView, byteOffset = 0, componentType, count, type, sparse } = json.accessors[index] ?? {};
    const [Values, size] = [ARRAYS[componentType], SIZES[type]];
    need(Boolean(Values && json.bufferViews[bufferView] && !sparse));
    const packed = size * Values.BYTES_PER_ELEMENT;
    const stride = json.bufferViews[bufferView].byteStride ?? packed;
    const source = view(bufferView).subarray(byteOffset);
    need(stride >= packed && (count - 1) * stride + packed <= source.length);
    const tight = source.slice(0, count * packed);
    if (stride > packed) for (let i = 1; i < count; i++) tight.set(source.subarray(i * stride, i * stride + packed), i * packed);
    return { size, data: new Values(tight.buffer) };
  };
  /** @type {Primitive['attributes']} */
  const attributes = {};
  for (const [name, index] of Object.entries(primitive.attributes)) {
    const { size, data } = read(index);
    need(data instanceof Float32Array);
    attributes[name] = { size, data };
  }
  return { attributes, indices: new Uint32Array(read(primitive.indices).data), material: primitive.material };
}

/**
 * @param {boolean} holds
 * @returns {asserts holds}
 */
function need(holds) {
  if (!holds) throw new Error('the mesh is damaged, or another tool has rewritten it; copy or bake it again');
}
