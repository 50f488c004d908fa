// Displays the embedded frame.json. Names from the user's files are inserted only as text nodes, never as HTML.
const byId = id => document.getElementById(id);
const frame = JSON.parse(JSON.parse(byId('frame-json').textContent));

function createElement(tag, properties, ...children) {
    const element = Object.assign(document.createElement(tag), properties);
    element.append(...children.filter(child => child));
    return element;
}

function createSvgElement(tag, attributes, ...children) {
    const element = document.createElementNS('http://www.w3.org/2000/svg', tag);
    for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
    element.append(...children);
    return element;
}

function formatValue(value) {
    if (Array.isArray(value)) return value.map(formatValue).join(', ');
    if (typeof value === 'boolean') return value ? 'yes' : 'no';
    return typeof value === 'number' ? String(Number(value.toPrecision(6))) : value;
}

const hasNonFinite = value => [value].flat().some(component => /^(NaN|-?Infinity)$/.test(component));
const formatTime = ms => `${ms.toFixed(ms < 1 ? 3 : ms < 10 ? 2 : 1)} ms`;
const formatBytes = bytes =>
    bytes < 2 ** 20 ? `${(bytes / 1024).toFixed(1)} KiB` : `${(bytes / 2 ** 20).toFixed(1)} MiB`;
const formatCount = (count, noun) => `${count.toLocaleString('en')} ${noun}${count === 1 ? '' : 's'}`;

function createPropertyList(entries) {
    return createElement('dl', {}, ...entries.flatMap(([name, value]) => [
        createElement('dt', {}, name),
        createElement('dd', { className: hasNonFinite(value) ? 'nan' : '' }, formatValue(value))]));
}

function fillSegmentedControl(element, labels, selected, onSelect) {
    element.replaceChildren(...labels.map((label, i) => createElement('label', {},
        createElement('input', { type: 'radio', name: element.id, checked: i === selected, onchange: () => onSelect(i) }),
        label)));
}

// Texels

/** Returns a slice's values, or null if it is not embedded. Each PNG stores three bytes of every texel. */
async function readSlice(texture, mip, slice) {
    const element = byId(`texels-${texture}-${mip}-${slice}`);
    if (!element) return null;
    const { bytes, planes } = JSON.parse(element.textContent);
    const { channels } = frame.textures[texture];
    const stride = channels * bytes;
    const images = planes.map(src => createElement('img', { src }));
    await Promise.all(images.map(image => image.decode()));
    const { naturalWidth: width, naturalHeight: height } = images[0];
    const stored = new Uint8Array(width * height * stride);
    const context = new OffscreenCanvas(width, height).getContext('2d', { willReadFrequently: true });
    images.forEach((image, i) => {
        context.drawImage(image, 0, 0);
        const { data } = context.getImageData(0, 0, width, height);
        for (let k = 0; k < Math.min(stride - 3 * i, 3); ++k) {
            for (let texel = 0; texel < width * height; ++texel) stored[texel * stride + 3 * i + k] = data[4 * texel + k];
        }
    });
    const values = new { 1: Uint8Array, 2: Uint16Array, 4: Float32Array }[bytes](stored.buffer);
    const maxValue = { 1: 255, 2: 65535, 4: 1 }[bytes];
    const getTexel = (x, y) => Array.from({ length: channels }, (_, c) => values[(y * width + x) * channels + c] / maxValue);
    return { width, height, channels, values, maxValue, getTexel };
}

function getTexelAtCursor(event, element, width, height) {
    const box = element.getBoundingClientRect();
    const toTexel = (offset, length, count) => Math.min(Math.max(Math.floor(offset / length * count), 0), count - 1);
    return [toTexel(event.clientX - box.left, box.width, width), toTexel(event.clientY - box.top, box.height, height)];
}

// Pixels

function createRayPlot({ caption, low, high, series }) {
    const [width, height] = [1100, 380];
    const toSvgPoint = ([x, y]) =>
        [(x - low[0]) / (high[0] - low[0]) * width, (high[1] - y) / (high[1] - low[1]) * height];
    const shapes = series.flatMap(({ form, color, weight, paths }) => paths.flatMap(path => {
        const points = path.map(toSvgPoint);
        if (form === 'dots') {
            return points.map(([cx, cy]) => createSvgElement('circle', { cx, cy, r: weight, fill: color }));
        }
        if (form === 'ground') points.push([width + 9, height + 9], [-9, height + 9]);
        const fill = { ground: `${color}55`, polygon: `${color}14`, line: 'none' }[form];
        const stroke = form === 'polygon' ? `${color}aa` : color;
        return createSvgElement(form === 'line' ? 'polyline' : 'polygon',
            { points: points.join(' '), fill, stroke, 'stroke-width': weight });
    }));
    return createElement('figure', {},
        createSvgElement('svg', { class: 'plot', viewBox: `0 0 ${width} ${height}`, role: 'img', 'aria-label': caption },
            ...shapes),
        createElement('p', { className: 'legend' },
            ...series.map(({ name, color }) =>
                createElement('span', {}, createElement('b', { style: `color: ${color}` }, '●'), name)),
            createElement('span', {}, caption)));
}

function createPixelDrawView(draw) {
    const createSection = (title, entries) => entries.length > 0 &&
        createElement('section', {}, createElement('h3', {}, title), createPropertyList(entries));
    const createDetails = (title, object) =>
        createElement('details', {}, createElement('summary', {}, title), createPropertyList(Object.entries(object)));
    return createElement('div', { className: 'draw' },
        createElement('h3', {}, draw.mesh, createElement('span', { className: 'muted' }, ` · ${draw.material}`)),
        draw.plot && createRayPlot(draw.plot),
        createElement('div', { className: 'columns' },
            createSection('Output', Object.entries(draw.output)),
            createSection('debug()', draw.debug.map(({ at, value }) => [at, value])),
            createSection('Ray', Object.entries(draw.ray ?? {}))),
        createDetails('Parameters', draw.parameters), createDetails('State', draw.state));
}

const getMarkerStyle = (x, y) => `left: ${100 * (x + 0.5) / frame.width}%; top: ${100 * (y + 0.5) / frame.height}%`;
const markers = frame.pixels.map(({ x, y }, i) => createElement('button', {
    className: 'marker', style: getMarkerStyle(x, y), title: `${x}, ${y}`, onclick: () => showPixel(i),
}));
const cursorMarker = createElement('span', { className: 'marker cursor selected', hidden: true });

function selectMarker(selected) {
    markers.forEach((marker, i) => marker.classList.toggle('selected', i === selected));
    cursorMarker.hidden = selected >= 0;
    fillSegmentedControl(byId('pixel-selector'), frame.pixels.map(({ x, y }) => `${x}, ${y}`), selected, showPixel);
}

function showPixel(i) {
    selectMarker(i);
    const { draws } = frame.pixels[i];
    byId('pixel').replaceChildren(...draws.length > 0
        ? draws.map(createPixelDrawView)
        : [createElement('p', {}, 'No draw wrote to this pixel.')]);
}

/** For a pixel that was not requested with --pixel, only the render target values are available. */
async function showTargetValues(x, y) {
    const entries = [];
    for (const [i, { name, is_target, width, height }] of frame.textures.entries()) {
        const slice = is_target && width === frame.width && height === frame.height && await readSlice(i, 0, 0);
        if (slice) entries.push([name, slice.getTexel(x, y)]);
    }
    selectMarker(-1);
    cursorMarker.style = getMarkerStyle(x, y);
    byId('pixel').replaceChildren(createElement('div', { className: 'draw' },
        createElement('h3', {}, `${x}, ${y}`), createPropertyList(entries),
        createElement('p', { className: 'muted' }, 'For its draws and its ray, inspect again with ',
            createElement('code', {}, `--pixel ${x},${y}`))));
}

// Textures

const view = { texture: 0, channel: -1, slice: null, request: 0 };

function drawTexture() {
    const { slice } = view;
    const canvas = byId('canvas');
    canvas.hidden = !slice;
    if (!slice) return;
    const { width, height, channels, values, maxValue } = slice;
    const low = byId('low').valueAsNumber;
    const gain = 255 / (byId('high').valueAsNumber - low);
    const sourceChannels = channels === 1 ? [0, 0, 0] : view.channel < 0 ? [0, 1, 2] : Array(3).fill(view.channel);
    const image = new ImageData(width, height);
    for (let texel = 0; texel < width * height; ++texel) {
        let sum = 0;
        for (let c = 0; c < 3; ++c) {
            const value = sourceChannels[c] < channels ? values[texel * channels + sourceChannels[c]] / maxValue : 0;
            image.data[4 * texel + c] = (value - low) * gain;
            sum += value;
        }
        if (!Number.isFinite(sum)) image.data.set([255, 0, 255], 4 * texel);
        image.data[4 * texel + 3] = 255;
    }
    Object.assign(canvas, { width, height }).getContext('2d', { willReadFrequently: true }).putImageData(image, 0, 0);
    const fitWidth = Math.min(byId('canvas-frame').clientWidth, 600 * width / height);
    canvas.style.width = `${byId('texel-size').checked ? Math.max(4 * width, 2 * fitWidth) : fitWidth}px`;
}

async function loadTexture() {
    const request = ++view.request;
    byId('canvas').ariaBusy = true;
    const slice = await readSlice(view.texture, byId('mip').value, byId('slice').value);
    if (request !== view.request) return;
    view.slice = slice;
    byId('texel').textContent = slice ? 'Hover over a texel to see its value.'
        : 'This level was omitted to keep the page small. --texture-memory raises the limit.';
    drawTexture();
    byId('canvas').ariaBusy = false;
}

function setRange([low, high]) {
    byId('low').value = low;
    byId('high').value = high;
}

function selectTexture(i) {
    const texture = frame.textures[i];
    Object.assign(view, { texture: i, channel: -1 });
    const channels = texture.channels === 1 ? [] : ['RGB', ...'RGBA'.slice(0, texture.channels)];
    fillSegmentedControl(byId('channel'), channels, 0, selected => {
        view.channel = selected - 1;
        drawTexture();
    });
    for (const [id, length] of [['mip', texture.mips], ['slice', texture.layers]]) {
        byId(id).replaceChildren(...Array.from({ length }, (_, k) => new Option(k)));
        byId(id).parentElement.hidden = length === 1;
    }
    byId('mip').value = [...byId('mip').options].find(({ value }) => byId(`texels-${i}-${value}-0`))?.value ?? 0;
    byId('texture-info').textContent =
        `${texture.source}: ${texture.description}${texture.samples > 1 ? '; showing sample 0' : ''}`;
    setRange(texture.format.startsWith('d32') ? texture.range : [0, 1]);
    loadTexture();
}

// Passes

function createTimedEntry(label, ms, ...contents) {
    return createElement('details', {},
        createElement('summary', {}, createElement('meter', { max: frame.frame_ms, value: ms }),
            createElement('span', { className: 'time' }, formatTime(ms)), label),
        ...contents);
}

function createPassEntry(pass) {
    const entry = createTimedEntry(`${pass.name} · ${formatCount(pass.draws.length, 'draw')}`, pass.ms,
        createPropertyList(Object.entries(pass.targets)));
    entry.addEventListener('toggle', () => entry.append(...pass.draws.map(
        ({ mesh, material, ms, triangles, instances, state }) => createTimedEntry(mesh, ms,
            createPropertyList(Object.entries({ material, triangles, instances, ...state }))))), { once: true });
    return entry;
}

const drawCount = frame.passes.reduce((sum, pass) => sum + pass.draws.length, 0);
byId('summary').textContent = `${frame.width} × ${frame.height} · ` +
    `${formatTime(frame.frame_ms)} on ${frame.device} · ${formatCount(drawCount, 'draw')}`;
byId('nans').hidden = frame.nan_pixels === 0;
byId('nans').textContent = `NaN or infinite, and drawn in magenta: ${formatCount(frame.nan_pixels, 'pixel')}.`;

byId('frame').append(...markers, cursorMarker);
const frameImage = byId('frame').firstElementChild;
frameImage.onclick = event => showTargetValues(...getTexelAtCursor(event, frameImage, frame.width, frame.height));
showPixel(0);

byId('passes').append(...frame.passes.map(createPassEntry));

fillSegmentedControl(byId('texture-selector'), frame.textures.map(({ name }) => name), 0, selectTexture);
byId('mip').onchange = byId('slice').onchange = loadTexture;
byId('low').oninput = byId('high').oninput = byId('texel-size').onchange = drawTexture;
for (const [id, range] of [['fit', () => frame.textures[view.texture].range], ['unit-range', () => [0, 1]]]) {
    byId(id).onclick = () => {
        setRange(range());
        drawTexture();
    };
}
byId('canvas').onmousemove = event => {
    const [x, y] = getTexelAtCursor(event, byId('canvas'), view.slice.width, view.slice.height);
    byId('texel').textContent = `${x}, ${y}: ${formatValue(view.slice.getTexel(x, y))}`;
};
selectTexture(0);

byId('memory').textContent = `${formatCount(frame.objects.length, 'object')}, ${formatBytes(frame.memory_bytes)}`;
for (const { name, kind, bytes } of frame.objects) {
    byId('objects').append(createElement('tr', {},
        ...[name, kind, bytes > 0 ? formatBytes(bytes) : ''].map(cell => createElement('td', {}, cell))));
}
