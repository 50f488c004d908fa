import * as THREE from 'three';
import { OrbitControls } from './OrbitControls.js';
import { loadMaterial } from './material.js';

const renderer = new THREE.WebGLRenderer({ canvas: document.querySelector('canvas'), antialias: true });
renderer.toneMapping = THREE.NeutralToneMapping;
const camera = new THREE.PerspectiveCamera(40, 1, 0.01, 20);
camera.position.set(0, 0.6, 1.15);
const controls = new OrbitControls(camera, renderer.domElement);

const material = await loadMaterial();
const { width, height } = material.normalMap.image;
const shapes = {
    plane: new THREE.PlaneGeometry(...[width, height].map(size => size / Math.max(width, height)))
        .rotateX(-Math.PI / 2),
    box: new THREE.BoxGeometry(0.5, 0.5, 0.5),
    sphere: new THREE.SphereGeometry(0.35, 128, 64),
};
const mesh = new THREE.Mesh(shapes.plane, material);
const sun = new THREE.DirectionalLight(0xfff4e6, 3.5);
const scene = new THREE.Scene().add(mesh, sun, new THREE.HemisphereLight(0xcfe0ff, 0x706458, 1.2));
scene.background = new THREE.Color(0x1c1e22);

const form = document.querySelector('form');
const { shape, depth, tiling, light, selfShadows } = form.elements;
depth.max = Math.max(3 * material.depth, 0.1);
depth.value = material.depth;
selfShadows.checked = material.selfShadows;
tiling.disabled = material.edgeU !== 'wrap' && material.edgeV !== 'wrap';

function draw() {
    renderer.render(scene, camera);
}

function update() {
    mesh.geometry = shapes[shape.value];
    material.depth = depth.valueAsNumber;
    form.elements.depthText.value = material.depth.toFixed(3);
    material.map.repeat.set(...[material.edgeU, material.edgeV].map(edge => (edge === 'wrap' ? +tiling.value : 1)));
    material.selfShadows = selfShadows.checked;
    material.needsUpdate = true;
    sun.position.setFromSphericalCoords(1, 1.1, THREE.MathUtils.degToRad(light.valueAsNumber));

    renderer.setPixelRatio(devicePixelRatio);
    renderer.setSize(innerWidth, innerHeight);
    camera.aspect = innerWidth / innerHeight;
    camera.updateProjectionMatrix();
    draw();
}

form.addEventListener('input', update);
addEventListener('resize', update);
controls.addEventListener('change', draw);
update();
form.hidden = false;
