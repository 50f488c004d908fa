import { execFileSync } from 'node:child_process';
import { chromium } from 'playwright-core';

/** Runs `job(page)` in headless Chromium. Any console error or warning sets a nonzero exit code. */
export async function runInBrowser(job) {
    const browser = await chromium.launch({
        executablePath: execFileSync('which', ['chromium'], { encoding: 'utf8' }).trim(),
        args: ['--use-angle=swiftshader', '--enable-unsafe-swiftshader', '--disable-quic'],
    });
    const reportError = text => {
        console.error(text);
        process.exitCode = 1;
    };
    try {
        const page = await browser.newPage({ viewport: { width: 640, height: 400 } });
        page.setDefaultTimeout(300_000);
        page.on('pageerror', reportError);
        page.on('console', message => {
            const isError = ['error', 'warning'].includes(message.type()) && !message.text().includes('GPU stall');
            if (isError) reportError(message.text());
        });
        await job(page);
    } finally {
        await browser.close();
    }
}
