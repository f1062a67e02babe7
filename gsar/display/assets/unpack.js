// Reads the data that pages.py packed, and a few helpers that every other script uses.

const ARRAY_TYPES = {
  uint8: Uint8Array, uint16: Uint16Array, int16: Int16Array, int32: Int32Array,
  float32: Float32Array, float64: Float64Array,
};

async function unpackArray({ packedType, bytes }) {
  const text = atob(bytes), deflated = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) deflated[i] = text.charCodeAt(i);
  const stream = new Response(deflated).body.pipeThrough(new DecompressionStream("deflate"));
  const planes = new Uint8Array(await new Response(stream).arrayBuffer());
  const Type = ARRAY_TYPES[packedType], width = Type.BYTES_PER_ELEMENT, length = planes.length / width;
  const joined = new Uint8Array(planes.length);
  for (let plane = 0; plane < width; plane++) {
    for (let i = 0; i < length; i++) joined[i * width + plane] = planes[plane * length + i];
  }
  return new Type(joined.buffer);
}

async function unpack(script) {
  const pending = [];
  const data = JSON.parse(script.textContent, function (key, value) {
    if (value?.packedType) pending.push(unpackArray(value).then(array => { this[key] = array; }));
    return value;
  });
  await Promise.all(pending);
  return data;
}

function runningTotals(steps, totals = new Float64Array(steps.length)) {
  for (let i = 0, total = 0; i < steps.length; i++) totals[i] = total += steps[i];
  return totals;
}

// For each item, the rows that hold it, in order.
function holderLists({ sizes, gaps }) {
  let start = 0;
  return Array.from(sizes, size => runningTotals(gaps.subarray(start, start += size), new Int32Array(size)));
}

function includes(sorted, value) {
  let low = 0, high = sorted.length;
  while (low < high) {
    const middle = (low + high) >> 1;
    if (sorted[middle] < value) low = middle + 1; else high = middle;
  }
  return sorted[low] === value;
}

// Children are nodes or strings, and strings are never read as HTML.
function element(tag, className, ...children) {
  const node = document.createElement(tag);
  if (className) node.className = className;
  node.append(...children);
  return node;
}

const countText = count => count.toLocaleString("en-US");
const percentText = share =>
  `${share === 0 || share >= 0.001 ? (share * 100).toFixed(1) : Number((share * 100).toPrecision(2))}%`;
