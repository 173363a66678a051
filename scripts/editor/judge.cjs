// Opens documents in the block editor of one WordPress, and reports what the editor makes of them.
//
// Input, as JSON on stdin: { scripts: [path], documents: [markup] }, with the scripts in the order of loading.
// Output, for each document: { invalid: [name], migrated: [name], unknown: [name], saved: markup }.
const fs = require('node:fs');
const vm = require('node:vm');
const { JSDOM, VirtualConsole } = require('jsdom');

function startEditor(scripts) {
  const dom = new JSDOM('', { url: 'http://localhost/', runScripts: 'outside-only', virtualConsole: new VirtualConsole() });
  const { window } = dom;
  const nothing = () => {};
  window.TextDecoder = TextDecoder;
  window.TextEncoder = TextEncoder;
  window.structuredClone = structuredClone;
  window.requestAnimationFrame = nothing;
  window.CSS = { supports: nothing };
  window.fetch = () => new Promise(nothing);
  window.matchMedia = () => ({ addListener: nothing, addEventListener: nothing });

  const run = (path) => vm.runInContext(fs.readFileSync(path, 'utf8'), dom.getInternalVMContext(), path);
  run(require.resolve('lodash')); // Debian's WordPress only links to it
  window.lodash = window._;
  scripts.forEach(run);
  window.wp.oldEditor = {}; // registers the classic block
  window.wp.blockLibrary.registerCoreBlocks();
  return window.wp;
}

const flatten = (blocks) => blocks.flatMap((block) => [block, ...flatten(block.innerBlocks)]);

// The editor also calls a block valid if an older version of its type would have saved it, so ask today's version alone.
function isCurrent(editor, { blockName: name, attrs, innerHTML }) {
  if (!editor.getBlockType(name) || name === 'core/html') return true;
  const originalContent = innerHTML.trim();
  const attributes = editor.getBlockAttributes(name, originalContent, attrs);
  return editor.validateBlock({ name, attributes, originalContent, innerBlocks: [] })[0];
}

function judge({ blocks: editor, blockSerializationDefaultParser: parser }, markup) {
  const tree = editor.parse(markup);
  const blocks = flatten(tree);
  return {
    invalid: blocks.filter((block) => !block.isValid).map((block) => block.name),
    migrated: flatten(parser.parse(markup)).filter((block) => !isCurrent(editor, block)).map((block) => block.blockName),
    unknown: blocks.filter((block) => block.name === 'core/missing').map((block) => block.attributes.originalName),
    saved: editor.serialize(tree),
  };
}

const { scripts, documents } = JSON.parse(fs.readFileSync(0, 'utf8'));
const wp = startEditor(scripts);
// The editor's timers would keep the process alive.
process.stdout.write(JSON.stringify(documents.map((markup) => judge(wp, markup))), () => process.exit());
