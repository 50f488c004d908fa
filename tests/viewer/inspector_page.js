// node inspector_page.js DIRECTORY TITLE: drives the page that inspect_test.cpp generated, in a browser.
import assert from 'node:assert/strict';
import { pathToFileURL } from 'node:url';
import { runInBrowser } from '../export/clients/browser.js';

const [directory, title] = process.argv.slice(2);

await runInBrowser(async page => {
    await page.setViewportSize({ width: 1200, height: 900 });
    page.on('request', request => assert.match(request.url(), /^(data:|file:.*index\.html$)/));
    await page.goto(pathToFileURL(`${directory}/index.html`).href);
    assert.equal(await page.textContent('h1'), title);
    assert.match(await page.textContent('#pixel'), /<\/script><b>wall/);
    assert.ok(await page.locator('.plot polygon').count() >= 2);

    const canvas = page.locator('#canvas');
    const waitForTexture = () => page.waitForSelector('#canvas[aria-busy=false]');
    const selectTexture = async name => {
        await page.locator('#texture-selector').getByText(name, { exact: true }).click();
        await waitForTexture();
    };
    const readTexelAt = async (u, v) => {
        const { width, height } = await canvas.boundingBox();
        await canvas.hover({ position: { x: u * width, y: v * height } });
        return (await page.textContent('#texel')).split(/[:,]/).map(Number);
    };
    const readCanvasPixel = (x, y) => canvas.evaluate((element, position) => [...element.getContext('2d').getImageData(...position, 1, 1).data], [x, y]);

    // RGB is preserved where alpha is 0.
    await selectTexture('color map');
    assert.deepEqual((await readTexelAt(0.3, 0.6)).map((value, i) => i < 2 ? value : Math.round(255 * value)), [2, 2, 60, 120, 255, 0]);
    await page.locator('#channel').getByText('G', { exact: true }).click();
    assert.deepEqual(await readCanvasPixel(2, 2), [120, 120, 120, 255]);

    await selectTexture('cone map');
    await page.selectOption('#mip', '2');
    await waitForTexture();
    assert.equal(await canvas.getAttribute('width'), '16');
    assert.ok(Math.abs((await readTexelAt(0.5, 0.5))[2] - 0.25) < 2e-5);

    await selectTexture('depth');
    const depth = (await readTexelAt(0.51, 0.51))[2];
    await page.fill('#low', String(depth - 0.001));
    await page.fill('#high', String(depth + 0.003));
    assert.ok(Math.abs((await readCanvasPixel(32, 32))[0] - 64) <= 1);

    await page.click('#frame img', { position: { x: 5, y: 60 } });
    await page.getByText(/--pixel \d+,\d+/).waitFor();
    await page.getByText('scene · 1 draw').click();
    await page.locator('#passes').getByText('quad').click();
    assert.ok(await page.locator('#passes').getByText('less-equal').isVisible());
});
