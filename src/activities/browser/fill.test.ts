import { createHmac } from 'node:crypto';
import { buildSync } from 'esbuild';
import { describe, expect, test, vi } from 'vitest';
import { browserSteps } from '../../../test/support/browser-steps.ts';

const bench = browserSteps();
const { page, run, fail } = bench;

describe('fill', () => {
  const bundle = (contents: string) =>
    buildSync({
      stdin: { contents, resolveDir: import.meta.dirname },
      bundle: true,
      write: false,
      define: { global: 'window', 'process.env.NODE_ENV': '"production"' },
    }).outputFiles[0]!.text;
  const editors = {
    'Draft.js': `import { createElement, useState } from 'react'; import { createRoot } from 'react-dom/client';
      import { ContentState, Editor, EditorState } from 'draft-js';
      function App() {
        const [editorState, onChange] = useState(() => EditorState.createWithContent(ContentState.createFromText('old\\ndraft')));
        window.model = () => editorState.getCurrentContent().getPlainText();
        return createElement(Editor, { editorState, onChange });
      }
      createRoot(document.querySelector('main')).render(createElement(App));`,
    Quill: `import Quill from 'quill'; const quill = new Quill('main'); quill.setText('old\\ndraft');
      window.model = () => quill.getText().slice(0, -1);`,
    ProseMirror: `import { EditorView } from 'prosemirror-view'; import { EditorState } from 'prosemirror-state';
      import { schema } from 'prosemirror-schema-basic'; import { keymap } from 'prosemirror-keymap';
      import { baseKeymap } from 'prosemirror-commands';
      const view = new EditorView(document.querySelector('main'), { state: EditorState.create({ schema, plugins: [keymap(baseKeymap)] }) });
      window.model = () => view.state.doc.textBetween(0, view.state.doc.content.size, '\\n');`,
    Lexical: `import { $getRoot, createEditor } from 'lexical'; import { registerRichText } from '@lexical/rich-text';
      const editor = createEditor(); const host = document.querySelector('main').appendChild(document.createElement('div'));
      host.contentEditable = true; editor.setRootElement(host); registerRichText(editor);
      window.model = () => editor.getEditorState().read(() => $getRoot().getChildren().map((line) => line.getTextContent()).join('\\n'));`,
    CodeMirror: `import { basicSetup, EditorView } from 'codemirror';
      const view = new EditorView({ doc: 'old', extensions: [basicSetup], parent: document.querySelector('main') });
      window.model = () => view.state.doc.toString();`,
    // Its model is HTML, in which only non-breaking spaces can stand in a row.
    TinyMCE: `import tinymce from 'tinymce'; import 'tinymce/models/dom'; import 'tinymce/themes/silver'; import 'tinymce/icons/default';
      document.querySelector('main').textContent = 'old';
      tinymce.init({ selector: 'main', skin: false, content_css: false, toolbar: false, menubar: false })
        .then(([editor]) => { window.model = () => editor.getContent({ format: 'text' }).replaceAll('\\u00a0', ' ') });`,
  };

  test.each(Object.entries(editors))("replaces the draft in %s's own model", async (_name, source) => {
    bench.site.on('/app.js', { body: bundle(source), headers: { 'content-type': 'text/javascript' } });
    await run([page('<main style="white-space:pre-wrap"></main><script src=/app.js></script>')]);
    const long = Array.from({ length: 300 }, (_, line) => `line ${line}`).join('\n');
    for (const text of [
      'One 👩‍👩‍👧 <b>&\n\n  two  日本語\nthree',
      long,
      'a\n\nb',
      '🎉 a line',
      '- not a list',
      'x',
      '',
    ]) {
      const { model } = await run([
        { fill: '[contenteditable=true]', text },
        { eval: '() => model()', as: 'model' },
      ]);
      expect(model).toBe(text);
    }
  });

  test('types lines into a plain contenteditable without pressing Enter', async () => {
    const html = `<div contenteditable onkeydown="if (event.key === 'Enter') document.title = 'sent'">old</div>`;
    const { seen } = await run([
      page(html),
      { fill: 'body > div', text: 'a\nb' },
      { eval: '() => [document.body.innerText, document.title]', as: 'seen' },
    ]);
    expect(seen).toEqual(['a\nb', '']);
  });

  test.each([
    ['a hidden match comes first', '<input class=f hidden><input class=f id=it>'],
    [
      'it is disabled at first',
      '<input class=f id=it disabled><script>setTimeout(() => it.disabled = false, 200)</script>',
    ],
    [
      'it is read-only at first',
      '<input class=f id=it readonly><script>setTimeout(() => it.readOnly = false, 200)</script>',
    ],
    ['it is inert at first', '<input class=f id=it inert><script>setTimeout(() => it.inert = false, 200)</script>'],
    ['it is a number', '<input class=f id=it type=number value=1>'],
  ])('types into the right field and no other when %s', async (_, html) => {
    const { values } = await run([
      page(`<input id=other autofocus>${html}`),
      { fill: '.f', text: '42' },
      { eval: '() => [it.value, other.value]', as: 'values' },
    ]);
    expect(values).toEqual(['42', '']);
  });

  const modal = '<dialog id=d><input id=other value=kept></dialog><script>d.showModal()</script>';
  test.each([
    ['<input id=it aria-label=It onfocus="other.focus()"><input id=other value=kept>', 'the focus to input#other'],
    [`<input id=it aria-label=It>${modal}`, 'a modal dialog was still open'],
    [`<div id=it aria-label=It contenteditable>old</div>${modal}`, 'a modal dialog was still open'],
    ['<textarea id=it aria-label=It disabled></textarea><input id=other value=kept autofocus>', 'still disabled'],
  ])('types nothing while the focus is elsewhere: %s', async (html, cause) => {
    for (const fill of ['#it', { label: 'It' }]) {
      expect((await fail([page(html), { fill, text: 'secret', timeout: '300ms' }])).message).toContain(cause);
      expect((await run([{ eval: '() => other.value', as: 'other' }])).other).toBe('kept');
    }
  });

  test.each([
    ['<label>It <input id=it type=date></label>', '2026-01-05'],
    ['<label>It <input id=it value=old readonly onfocus="this.readOnly = false"></label>', 'new'],
    ['<label>It <input id=it value=old></label>', ''],
    ['<label><b>It</b> <textarea id=it>old</textarea></label>', 'a\nb'],
  ])('fills %s by its label and by its words', async (html, text) => {
    for (const fill of [{ label: 'It' }, { text: 'It' }]) {
      expect((await run([page(html), { fill, text }, { eval: '() => it.value', as: 'held' }])).held).toBe(text);
    }
  });

  test('fails, without showing the text, when the field cuts it short', async () => {
    const { message } = await fail([page('<input maxlength=4>'), { fill: 'input', text: 'swordfish', timeout: '1s' }]);
    expect(message).toContain('given 9 characters and has 4');
    expect(message).not.toContain('swor');
  });

  const amount = (filter: string) => `<input oninput="this.value = ${filter}">`;
  test.each([
    ['12.50', "this.value.replace(/[^0-9,]/g, '')"],
    ['-5', "this.value.replace(/[^0-9,]/g, '')"],
    ['1234', '(this.value / 100).toFixed(2)'],
  ])('fails when a mask makes another number of %s', async (text, filter) => {
    const { message } = await fail([page(amount(filter)), { fill: 'input', text, timeout: '300ms' }]);
    expect(message).toContain('does not hold the text');
  });

  const sendsField = `<button id=send onclick="fetch('/post', { method: 'POST', body: field.value })">Send</button>`;
  const posted = () => bench.site.received('POST /post').map(({ body }) => body);

  test('sends nothing if a mask changes the number as the field is left', async () => {
    const html = `<input id=field onblur="this.value = this.value.replace('.', '')">${sendsField}`;
    const failure = await fail([page(html), { fill: 'input', text: '12.50' }, { click: '#send', commit: true }]);
    expect([failure.doubt, posted()]).toEqual([undefined, []]);
  });

  test.each([true, undefined])('fills again what a late script empties (commit: %s)', async (commit) => {
    bench.site.on('POST /post', {});
    const html = `<textarea id=field></textarea>${sendsField}<script>send.disabled = true;
      field.oninput = () => setTimeout(() => { field.oninput = null; field.value = ''; send.disabled = false }, 200)</script>`;
    await run([page(html), { fill: 'textarea', text: 'Version 2 is out.' }, { click: '#send', commit }]);
    expect(posted()).toEqual(['Version 2 is out.']);
  });

  test.each([
    ['empties it, is undone', "field.value = ''", 'Ber'],
    ['picks a suggestion, stays', "field.value = 'Berlin'", 'Berlin'],
    ['makes a tag of it, stays', "this.textContent = field.value; field.value = ''", ''],
    ['picks a suggestion and empties it, stays', "this.textContent = 'Dagobert'; field.value = ''", ''],
    ['brings the next field, stays', "field.outerHTML = '<input id=field>'", ''],
  ])('at the commit, a click that %s', async (_, onclick, sent) => {
    bench.site.on('POST /post', {});
    const html = `<input id=field><button id=first onclick="${onclick}">First</button>${sendsField}`;
    await run([page(html), { fill: 'input', text: 'Ber' }, { click: '#first' }, { click: '#send', commit: true }]);
    expect(posted()).toEqual([sent]);
  });

  test('fills again a field that is emptied while a proof looks, and has that look again after an autosave', async () => {
    bench.site.on('POST /*', {});
    let release = () => {};
    bench.site.on('/wait', (visit) => {
      release = () => visit.reply();
      return 'hold';
    });
    const script = `fetch('/wait').then(() => { field.value = ''; fetch('/draft', { method: 'POST' }) })`;
    const lookAhead = vi.fn(async () => {
      release();
      await bench.site.arrived('/draft');
    });
    const open = page(`<textarea id=field></textarea>${sendsField}<script>${script}</script>`);
    await run([open, { fill: 'textarea', text: 'Mine' }, { click: '#send', commit: true }], {
      once: { key: 'k', intend: async () => {}, lookAhead },
    });
    expect([posted(), lookAhead.mock.calls.length]).toEqual([['Mine'], 2]);
  });

  test('the text that an editor still holds is no sign that it was posted', async () => {
    const open = page('<iframe srcdoc="<body contenteditable>"></iframe><button>Post</button>');
    const actions = [
      open,
      { fill: 'iframe', text: 'Hello' },
      { click: 'button' },
      { waitFor: { text: 'Hello' }, timeout: 300 },
    ];
    expect((await fail(actions)).message).toContain('Action 4');
  });

  test('keeps to the last text that a field was given', async () => {
    bench.site.on('POST /post', {});
    const open = page(`<input id=field>${sendsField}`);
    const entries = [
      { fill: '#field', text: 'one' },
      { fill: 'input', text: 'two' },
      { type: 'input', text: '!' },
    ];
    await run([open, ...entries, { click: '#send', commit: true }]);
    expect(posted()).toEqual(['two!']);
  });

  test('does not fill again a field that sent its text by itself', async () => {
    bench.site.on('POST /post', {});
    const html = `<input oninput="fetch('/post', { method: 'POST', body: this.value }).then(() => { this.value = ''; ok.hidden = false })">
      <button id=ok hidden>Done</button>`;
    await run([page(html), { fill: 'input', text: '4006381333931' }, { click: '#ok' }]);
    expect(posted()).toEqual(['4006381333931']);
  });

  test('enters the one-time code of a secret, and shows no part of a wrong one', async () => {
    const codeNow = () => {
      const counter = Buffer.alloc(8);
      counter.writeBigUInt64BE(BigInt(Math.floor(Date.now() / 30_000)));
      const mac = createHmac('sha1', '12345678901234567890').update(counter).digest();
      return String((mac.readUInt32BE(mac[19]! & 15) & 0x7fffffff) % 1e6).padStart(6, '0');
    };
    const secret = 'GEZDGNBVGY3TQOJQGEZDGNBVGY3TQOJQ';
    for (const totp of [secret.toLowerCase().replace(/.{4}/g, '$& '), `otpauth://totp/shop?secret=${secret}`]) {
      const first = codeNow();
      const { code } = await run([
        page('<input id=it>'),
        { fill: 'input', totp },
        { eval: '() => it.value', as: 'code' },
      ]);
      expect([first, codeNow()]).toContain(code);
    }
    expect((await fail([{ fill: 'input', totp: 'hunter#1' }])).message).toMatch(
      /no secret for one-time codes(?!.*#1)/s,
    );
  });
});

describe('type', () => {
  test('gives keystrokes to a mask and to a box for each digit, and never presses Enter', async () => {
    const html = `<input id=mask onkeydown="event.preventDefault(); this.value = (this.value + event.key).replace(/^(\\d\\d)$/, '$1/')">
      <p oninput="event.target.nextSibling?.focus()"><input id=a><input id=b></p>
      <textarea id=chat onkeydown="if (event.key === 'Enter' && !event.shiftKey) document.title = 'sent'">Hi </textarea>`;
    const { held } = await run([
      page(html),
      { type: '#mask', text: '1228' },
      { type: '#a', text: '47' },
      { type: '#chat', text: 'Zoë 🎉\nbye' },
      { eval: '() => [mask.value, a.value, b.value, chat.value, document.title]', as: 'held' },
    ]);
    expect(held).toEqual(['12/28', '4', '7', 'Hi Zoë 🎉\nbye', '']);
    expect((await fail([{ type: '#a', text: '1\n2' }])).message).toContain('line break');
    expect(
      (await fail([page(`<input oninput="this.value = this.value.replace('.', '')">`), { type: 'input', text: '1.5' }]))
        .message,
    ).toContain('does not hold');
  });
});
