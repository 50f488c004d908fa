// page.js INDEX.HTML SCREENSHOT.PNG: opens the page from a file URL while offline, and prints its heading.
import { pathToFileURL } from 'node:url';
import { runInBrowser } from './browser.js';

await runInBrowser(async page => {
    const url = pathToFileURL(process.argv[2]).href;
    await page.context().setOffline(true);
    page.on('request', request => {
        if (!/^(data|file):/.test(request.url())) throw new Error(`the page requested ${request.url()}`);
    });
    await page.goto(url);
    await page.selectOption('select', 'plane');
    process.stdout.write(await page.textContent('h1'));
    await page.screenshot({ path: process.argv[3] });
});
