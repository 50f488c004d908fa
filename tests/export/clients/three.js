// Renders the requests of a job (see engines.hpp) with three.js from npm, importing each export as a user's page would.
import { readFileSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { runInBrowser } from './browser.js';

const job = JSON.parse(readFileSync(process.argv[2]));
const directories = [
    dirname(createRequire(import.meta.url).resolve('three')),
    ...new Set(job.requests.map(request => request.directory)),
];
const PAGE = '<script type="importmap">{"imports": {"three": "/0/three.module.js"}}</script><link rel="icon" href="data:,">';

async function renderRequest({ size, fov, request, module }) {
    const THREE = await import('three');
    window.renderer ??= new THREE.WebGLRenderer();
    const { renderer } = window;
    const material = await (await import(module)).loadMaterial({ flipY: request.flipY });

    const quad = new THREE.PlaneGeometry();
    if (request.mirrored) quad.attributes.uv.applyMatrix3(new THREE.Matrix3(-1, 0, 1, 0, 1, 0, 0, 0, 1));
    if (!request.flipY) quad.attributes.uv.applyMatrix3(new THREE.Matrix3(1, 0, 0, 0, -1, 1, 0, 0, 1));
    const meshMaterial = request.standard ? new THREE.MeshStandardMaterial().copy(material) : material.clone();
    const scene = new THREE.Scene().add(new THREE.Mesh(quad, meshMaterial));
    scene.background = new THREE.Color(0);
    if (request.toLight) {
        const light = new THREE.DirectionalLight(0xffffff, Math.PI);
        light.position.fromArray(request.toLight);
        scene.add(light);
    }
    if (request.floor) {
        const blue = new THREE.MeshBasicMaterial({ color: 0x0000ff });
        scene.add(new THREE.Mesh(new THREE.PlaneGeometry(3, 3), blue).translateZ(request.floor));
    }
    const half = request.ortho / 2;
    const camera = half
        ? new THREE.OrthographicCamera(-half, half, half, -half, 0.1, 20)
        : new THREE.PerspectiveCamera(fov, 1, 0.1, 20);
    camera.position.fromArray(request.eye);
    camera.up.set(0, 0, 1);
    camera.lookAt(0, 0, 0);
    renderer.setSize(size, size);
    renderer.render(scene, camera);
    return { name: material.name, png: renderer.domElement.toDataURL().split(',')[1] };
}

await runInBrowser(async page => {
    // No server is needed: every request is fulfilled from a local file.
    await page.route('**', route => {
        const [, directoryIndex, file] = new URL(route.request().url()).pathname.split('/');
        return route.fulfill(
            file ? { path: join(directories[directoryIndex], file) } : { contentType: 'text/html', body: PAGE });
    });
    await page.goto('http://localhost/');
    for (const request of job.requests) {
        const module = `/${directories.indexOf(request.directory)}/material.js`;
        const { name, png } = await page.evaluate(renderRequest, { size: job.size, fov: job.fov, request, module });
        if (name !== request.name) throw new Error(`expected material name ${request.name}, got ${name}`);
        writeFileSync(request.output, png, 'base64');
    }
});
