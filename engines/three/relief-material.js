// MeshStandardMaterial with true depth, for WebGLRenderer. Written by Relief, and the same for every material.
import * as THREE from 'three';
import tracer from './tracer.js';

const EDGES = { wrap: 'RELIEF_WRAP', clamp: 'RELIEF_CLAMP', clip: 'RELIEF_CLIP' };

const DECLARATIONS = `
uniform highp sampler2D reliefConeMap;
uniform float reliefDepth;
uniform float reliefSoftness;
#ifdef RELIEF_TRUE_DEPTH
uniform mat4 projectionMatrix;
#endif
#define RELIEF_SAMPLE(uv, level) textureLod(reliefConeMap, uv, level).rg
${tracer}
IncidentLight reliefShadowed(IncidentLight light, ReliefSpot spot) {
    if (light.visible) light.color *= relief_spot_shadow(spot, light.direction, reliefSoftness);
    return light;
}
vec4 reliefRead(sampler2D source, vec2 uv, ReliefSurface surface) {
    return textureGrad(source, uv - vNormalMapUv + surface.uv, surface.uv_dx, surface.uv_dy);
}
`;

const TRACE = `
#ifdef FLAT_SHADED
vec3 reliefNormal = normalize(cross(dFdx(vViewPosition), dFdy(vViewPosition)));
#elif defined(DOUBLE_SIDED)
vec3 reliefNormal = gl_FrontFacing ? vNormal : -vNormal;
#else
vec3 reliefNormal = vNormal;
#endif
ReliefSpot reliefSpot = relief_spot(vec2(textureSize(reliefConeMap, 0)), reliefDepth, RELIEF_EDGE_U, RELIEF_EDGE_V,
    -vViewPosition, reliefNormal, isOrthographic ? vec3(0.0, 0.0, -1.0) : -vViewPosition, vNormalMapUv);
#if RELIEF_EDGE_U == RELIEF_CLIP || RELIEF_EDGE_V == RELIEF_CLIP
if (!reliefSpot.surface.covered) discard;
#endif
#include <logdepthbuf_fragment>
#ifdef RELIEF_TRUE_DEPTH
vec4 reliefClip = projectionMatrix * vec4(reliefSpot.surface.offset - vViewPosition, 1.0);
#if defined(USE_REVERSED_DEPTH_BUFFER)
gl_FragDepth = reliefClip.z / reliefClip.w;
#else
gl_FragDepth = 0.5 * reliefClip.z / reliefClip.w + 0.5;
#endif
#ifdef USE_LOGARITHMIC_DEPTH_BUFFER
if (!isOrthographic) gl_FragDepth = 0.5 * logDepthBufFC * log2(1.0 + reliefClip.w);
#endif
#endif
`;

// Every light reaches the surface through the macro RE_Direct.
const SHADOW_LIGHTS = `
#ifdef RELIEF_SELF_SHADOWS
#undef RE_Direct
#define RE_Direct(light, a, b, c, d, e, f) RE_Direct_Physical(reliefShadowed(light, reliefSpot), a, b, c, d, e, f)
#endif
#include <lights_fragment_begin>
`;

// The chunks that read the material's maps stay three.js's own: only their macro texture2D is pointed at the hit.
const MAP_CHUNKS = new RegExp(
    '#include <((alpha|roughness|metalness|emissive|ao)?map_fragment|(clearcoat_)?normal_fragment_maps)>', 'g');
const readAtHit = chunk => `
#undef texture2D
#define texture2D(source, uv) reliefRead(source, uv, reliefSpot.surface)
${chunk}
#undef texture2D
#define texture2D texture
`;

/** The cone map follows normalMap's uv transform, which the other maps must share. */
export class ReliefMaterial extends THREE.MeshStandardMaterial {
    constructor(parameters) {
        super();
        this.coneMap = null;
        /** As a fraction of the cone map's longer side. */
        this.depth = 0;
        /** The tangent of a light's angular radius: 0 gives hard self-shadows. */
        this.softness = 0.05;
        // After changing one of these four, set needsUpdate.
        this.selfShadows = true;
        this.trueDepth = false;
        this.edgeU = 'wrap';
        this.edgeV = 'wrap';
        this.setValues(parameters);
    }

    copy(source) {
        const { coneMap, depth, softness, selfShadows, trueDepth, edgeU, edgeV } = source;
        return Object.assign(super.copy(source), { coneMap, depth, softness, selfShadows, trueDepth, edgeU, edgeV });
    }

    customProgramCacheKey() {
        return [
            `#define RELIEF_EDGE_U ${EDGES[this.edgeU]}`,
            `#define RELIEF_EDGE_V ${EDGES[this.edgeV]}`,
            this.selfShadows ? '#define RELIEF_SELF_SHADOWS' : '',
            this.trueDepth ? '#define RELIEF_TRUE_DEPTH' : '',
        ].join('\n');
    }

    onBeforeCompile(shader) {
        if (!this.normalMap) throw new Error('ReliefMaterial needs a normalMap; to hide it, set normalScale to 0');
        const follow = name => Object.defineProperty({}, 'value', { get: () => this[name] });
        shader.uniforms.reliefConeMap = follow('coneMap');
        shader.uniforms.reliefDepth = follow('depth');
        shader.uniforms.reliefSoftness = follow('softness');
        shader.fragmentShader = shader.fragmentShader
            .replace(MAP_CHUNKS, readAtHit)
            .replace('#include <logdepthbuf_fragment>', () => TRACE)
            .replace('#include <lights_fragment_begin>', () => SHADOW_LIGHTS)
            .replace('void main() {', main => `${this.customProgramCacheKey()}\n${DECLARATIONS}\n${main}`);
    }
}

/** Reads RG16F levels from a KTX2 file. Each has cones of its own: generated mips would average them. */
export async function loadConeMap(url) {
    const buffer = await new THREE.FileLoader().setResponseType('arraybuffer').loadAsync(url);
    const word = offset => new DataView(buffer).getUint32(offset, true);
    const R16G16_SFLOAT = 83;
    if (word(12) !== R16G16_SFLOAT || word(44) !== 0) throw new Error(`${url} is not an RG16F KTX2 file`);
    const levels = Array.from({ length: word(40) }, (_, level) => ({
        data: new Uint16Array(buffer, word(80 + 24 * level), word(88 + 24 * level) / 2),
        width: Math.max(word(20) >> level, 1),
        height: Math.max(word(24) >> level, 1),
    }));
    const [{ data, width, height }] = levels;
    return Object.assign(new THREE.DataTexture(data, width, height, THREE.RGFormat, THREE.HalfFloatType), {
        mipmaps: levels,
        magFilter: THREE.LinearFilter,
        minFilter: THREE.LinearMipmapNearestFilter,
    });
}

/**
 * `files` holds the URLs of cone, color, normal, orm and perhaps emission. Set `flipY` to false for a mesh from glTF.
 * The rest goes to ReliefMaterial.
 */
export async function loadReliefMaterial(files, { tiling = [1, 1], flipY = true, ...parameters } = {}) {
    const loader = new THREE.TextureLoader();
    const [coneMap, map, normalMap, orm, emissiveMap] = await Promise.all([
        loadConeMap(files.cone),
        ...[files.color, files.normal, files.orm, files.emission].map(url => (url ? loader.loadAsync(url) : null)),
    ]);
    const material = new ReliefMaterial({
        coneMap, map, normalMap, emissiveMap, aoMap: orm, roughnessMap: orm, metalnessMap: orm,
        metalness: 1,
        emissive: emissiveMap ? 0xffffff : 0,
        normalScale: new THREE.Vector2(1, flipY ? 1 : -1),
        ...parameters,
    });
    const wrapping = edge => (edge === 'wrap' ? THREE.RepeatWrapping : THREE.ClampToEdgeWrapping);
    const [repeat, offset] = [new THREE.Vector2(...tiling), new THREE.Vector2()];
    for (const texture of [coneMap, map, normalMap, orm, emissiveMap].filter(Boolean)) {
        Object.assign(texture, {
            repeat, offset, flipY,
            wrapS: wrapping(material.edgeU),
            wrapT: wrapping(material.edgeV),
            anisotropy: texture === coneMap ? 1 : 8,
            colorSpace: texture === map || texture === emissiveMap ? THREE.SRGBColorSpace : THREE.NoColorSpace,
            needsUpdate: true,
        });
    }
    return material;
}
