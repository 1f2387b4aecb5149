import type { OneTarget } from '../../../src/project/chrome/locate.ts';
import type { APPS } from './screens.ts';

/** A target that matches in the old version only, and a selector for its element in the new one, if that has it. */
export type Change = [old: OneTarget, successor: string | null];

export interface Redesign {
  app: keyof typeof APPS;
  from: string;
  to: string;
  screens: Record<string, Change[]>;
}

/*
 * Each control of these screens whose target, as `nameElement` or else as its id or class gave it, no longer matches.
 * One that is on several screens is listed once. The successors are model-labelled, from the two versions' elements
 * and before any proposal was seen. A control has none if it is gone, or has moved behind a tab or into a menu.
 */
export const REDESIGNS: Redesign[] = [
  {
    app: 'node-red',
    from: '0.20.8',
    to: '4.1.18',
    screens: {
      editor: [
        ['#btn-deploy', '#red-ui-header-button-deploy'],
        ['#btn-deploy-options', '#red-ui-header-button-deploy-options'],
        ['#btn-sidemenu', '#red-ui-header-button-sidemenu'],
        ['div.red-ui-tabs-search.red-ui-tab-button >> a', null],
        ['#btn-zoom-out', '#red-ui-view-zoom-out'],
        ['#btn-zoom-zero', '#red-ui-view-zoom-zero'],
        ['#btn-zoom-in', '#red-ui-view-zoom-in'],
        ['#btn-navigate', '#red-ui-view-navigate'],
        ['#palette-collapse-all', '#red-ui-palette button:has(> .fa-angle-double-up)'],
        ['#palette-expand-all', '#red-ui-palette button:has(> .fa-angle-double-down)'],
        ['a[title="info"]', 'a[href="#info"], #red-ui-tab-info-link-button'],
        ['a.workspace-footer-button >> visible=true >> nth=3', '.red-ui-help-tips-buttons a:has(> .fa-refresh)'],
        ['a.workspace-footer-button >> visible=true >> nth=4', '.red-ui-help-tips-buttons a:has(> .fa-times)'],
      ],
      menu: [[{ role: 'link', name: 'v0.20.8' }, '#menu-item-node-red-version']],
      import: [
        ['#import-file-upload-btn', '#red-ui-clipboard-dialog-import-file-upload-btn'],
        ['#clipboard-import', '#red-ui-clipboard-dialog-import-text'],
        ['#import-tab-current', '#red-ui-clipboard-dialog-import-opt-current'],
        ['#import-tab-new', '#red-ui-clipboard-dialog-import-opt-new'],
        ['#clipboard-dialog-cancel', '#red-ui-clipboard-dialog-cancel'],
        ['#clipboard-dialog-ok', '#red-ui-clipboard-dialog-ok'],
      ],
      export: [
        ['#export-range-selected', '#red-ui-clipboard-dialog-export-rng-selected'],
        ['#export-range-flow', '#red-ui-clipboard-dialog-export-rng-flow'],
        ['#export-range-full', '#red-ui-clipboard-dialog-export-rng-full'],
        ['#clipboard-export', null],
        ['#export-format-mini', '#red-ui-clipboard-dialog-export-fmt-mini'],
        ['#export-format-full', '#red-ui-clipboard-dialog-export-fmt-full'],
        ['#clipboard-dialog-download', '#red-ui-clipboard-dialog-download'],
        [{ role: 'button', name: 'Export to clipboard' }, '#red-ui-clipboard-dialog-export'],
      ],
      settings: [
        [{ role: 'link', name: 'View' }, 'a[href="#red-ui-settings-tab-view"]'],
        ['a[href="#user-settings-tab-keyboard"]', 'a[href="#red-ui-settings-tab-keyboard"]'],
        ['a[href="#user-settings-tab-palette"]', 'a[href="#red-ui-settings-tab-palette"]'],
      ],
      'debug messages': [
        ['a[title="debug"]', 'a[href="#debug"], #red-ui-tab-debug-link-button'],
        ['#debug-tab-filter', '#red-ui-sidebar-debug-filter'],
        ['#debug-tab-clear', '#red-ui-sidebar-debug-clear'],
        ['#debug-tab-open', '#red-ui-sidebar-debug-open'],
      ],
      'config nodes': [
        ['#workspace-config-node-filter-all', '#red-ui-sidebar-config-filter-all'],
        ['#workspace-config-node-filter-unused', '#red-ui-sidebar-config-filter-unused'],
        ['#workspace-config-node-collapse-all', '#red-ui-sidebar-config-collapse-all'],
        ['#workspace-config-node-expand-all', '#red-ui-sidebar-config-expand-all'],
      ],
      flow: [
        [{ role: 'button', name: 'Status' }, '.red-ui-tray-footer-left button.red-ui-toggleButton'],
        ['button.editor-button >> visible=true >> nth=4', '#node-input-info button:has(> .fa-bold)'],
        ['button.editor-button >> visible=true >> nth=5', '#node-input-info button:has(> .fa-italic)'],
        ['button.editor-button >> visible=true >> nth=6', '#node-input-info button:has(> .fa-code)'],
        ['button.editor-button >> visible=true >> nth=7', '#node-input-info button:has(> .fa-list-ol)'],
        ['button.editor-button >> visible=true >> nth=8', '#node-input-info button:has(> .fa-list-ul)'],
        ['button.editor-button >> visible=true >> nth=9', '#node-input-info button:has(> .fa-quote-left)'],
        ['button.editor-button >> visible=true >> nth=10', '#node-input-info button:has(> .fa-minus)'],
        ['button.editor-button >> visible=true >> nth=11', '#node-input-info button:has(> .fa-link)'],
        ['button.editor-button >> visible=true >> nth=12', '#node-input-info button:has(> .fa-expand)'],
        ['button.node-text-editor-help', 'button.red-ui-editor-text-help'],
      ],
      'inject node': [
        ['a[title="Properties"]', 'a[href="#editor-tab-properties"], #red-ui-tab-editor-tab-properties-link-button'],
        [{ role: 'button', name: 'timestamp' }, 'button[title=timestamp]'],
        [{ label: 'Topic' }, 'input.red-ui-typedInput-input >> visible=true >> nth=2'],

        [{ role: 'link', name: 'Outputs' }, null],
        [{ role: 'link', name: 'Details' }, null],
      ],
      'function node': [[{ label: 'Outputs' }, null]],
      'debug node': [['div.red-ui-typedInput-input >> input[type=text]', 'input.red-ui-typedInput-input']],
      'change node': [
        [{ role: 'link', name: 'add' }, 'button[title="add an item"]'],
        [{ role: 'link', name: 'JSONata' }, null],
      ],
      'template node': [[{ role: 'link', name: 'Inputs' }, null]],
      'http request node': [
        [{ label: 'Append msg.payload as query string parameters' }, '#node-input-paytoqs'],
        [{ label: 'Enable secure (SSL/TLS) connection' }, '#node-input-usetls'],
        [{ role: 'link', name: 'mustache-style' }, null],
      ],
    },
  },
  {
    app: 'tiddlywiki',
    from: '5.1.19',
    to: '5.4.1',
    screens: {
      story: [
        [{ role: 'button', name: 'save changes' }, null],
        [{ role: 'button', name: 'Open' }, '.tc-sidebar-tabs-main.tc-tab-buttons > button:nth-of-type(1)'],
        [{ role: 'button', name: 'Recent' }, '.tc-sidebar-tabs-main.tc-tab-buttons > button:nth-of-type(2)'],
        [{ role: 'button', name: 'Tools' }, '.tc-sidebar-tabs-main.tc-tab-buttons > button:nth-of-type(3)'],
      ],
      'new tiddler': [
        ['a[href="#Draft%20of%20\'New%20Tiddler\'"]', '.tc-sidebar-lists a[href^="#Draft"]'],
        [{ role: 'button', name: 'cancel' }, 'button[aria-label="Discard changes to this tiddler"]'],
        [{ role: 'button', name: 'ok' }, 'button[aria-label="Confirm changes to this tiddler"]'],
        ['span.tc-reveal:has(:text-is("add")) >> role=button[name="add"]', '.tc-edit-field-add-button button'],
      ],
      tools: [
        ['a[href="#TiddlyWiki"]', null],
        ['div.tc-tab-content >> role=button[name="save changes"]', null],
      ],
      more: [
        [{ role: 'button', name: 'All' }, '.tc-sidebar-tabs-more.tc-tab-buttons > button:nth-of-type(1)'],
        [
          'div.tc-tab-buttons.tc-vertical >> role=button[name="Recent"]',
          '.tc-sidebar-tabs-more.tc-tab-buttons > button:nth-of-type(2)',
        ],
        [{ role: 'button', name: 'Tags' }, '.tc-sidebar-tabs-more.tc-tab-buttons > button:nth-of-type(3)'],
        [{ role: 'button', name: 'Missing' }, '.tc-sidebar-tabs-more.tc-tab-buttons > button:nth-of-type(4)'],
        [{ role: 'button', name: 'Drafts' }, '.tc-sidebar-tabs-more.tc-tab-buttons > button:nth-of-type(5)'],
        [{ role: 'button', name: 'Orphans' }, '.tc-sidebar-tabs-more.tc-tab-buttons > button:nth-of-type(6)'],
        [{ role: 'button', name: 'Types' }, '.tc-sidebar-tabs-more.tc-tab-buttons > button:nth-of-type(7)'],
        [{ role: 'button', name: 'System' }, '.tc-sidebar-tabs-more.tc-tab-buttons > button:nth-of-type(8)'],
        [{ role: 'button', name: 'Shadows' }, '.tc-sidebar-tabs-more.tc-tab-buttons > button:nth-of-type(9)'],
        [{ role: 'button', name: 'Explorer' }, '.tc-sidebar-tabs-more.tc-tab-buttons > button:nth-of-type(10)'],
        [{ role: 'button', name: 'Plugins' }, '.tc-sidebar-tabs-more.tc-tab-buttons > button:nth-of-type(11)'],
      ],
      'advanced search': [
        [
          'div.tc-tiddler-frame:has(:text-is("Standard")) >> role=button[name="edit"]',
          '.tc-tiddler-system button[aria-label="Edit this tiddler"]',
        ],
        [{ role: 'button', name: 'Standard' }, '.tc-advanced-search .tc-tab-buttons > button:nth-of-type(1)'],
        [{ role: 'button', name: 'System' }, '.tc-advanced-search .tc-tab-buttons > button:nth-of-type(2)'],
        [{ role: 'button', name: 'Shadows' }, '.tc-advanced-search .tc-tab-buttons > button:nth-of-type(3)'],
        [{ role: 'button', name: 'Filter' }, '.tc-advanced-search .tc-tab-buttons > button:nth-of-type(4)'],
        [
          'div.tc-tiddler-frame:has(:text-is("GettingStarted")) >> role=button[name="edit"]',
          '[data-tiddler-title=GettingStarted] button[aria-label="Edit this tiddler"]',
        ],
      ],
      'control panel': [
        [{ role: 'button', name: 'Info' }, 'role=tab[name="Info"]'],
        [{ role: 'button', name: 'Appearance' }, 'role=tab[name="Appearance"]'],
        [{ role: 'button', name: 'Settings' }, 'role=tab[name="Settings"]'],
        [{ role: 'button', name: 'Saving' }, 'role=tab[name="Saving"]'],
        [{ role: 'button', name: 'Plugins' }, 'role=tab[name="Plugins"]'],
        [{ role: 'button', name: 'Keyboard Shortcuts' }, 'role=tab[name="Keyboard Shortcuts"]'],
        [{ role: 'button', name: 'Basics' }, 'role=tab[name="Basics"]'],
        [{ role: 'link', name: 'Title of this TiddlyWiki:' }, 'role=link[name="Title of this TiddlyWiki"]'],
        [
          'tr.oddRow:has(:text-is("Title of this TiddlyWiki:")) >> input',
          'tr:has(:text-is("Title of this TiddlyWiki")) td:last-child input',
        ],
        [{ role: 'link', name: 'Subtitle:' }, 'role=link[name="Subtitle"]'],
        ['tr.evenRow:has(:text-is("Subtitle:")) >> input', 'tr:has(:text-is("Subtitle")) td:last-child input'],
        [{ role: 'link', name: 'Username for signing edits:' }, 'role=link[name="Username for signing edits"]'],
        [
          'tr.oddRow:has(:text-is("Username for signing edits:")) >> input',
          'tr:has(:text-is("Username for signing edits")) td:last-child input',
        ],
        [{ role: 'link', name: 'Animation duration:' }, 'role=link[name="Animation duration"]'],
        [
          'tr.evenRow:has(:text-is("Animation duration:")) >> input',
          'tr:has(:text-is("Animation duration")) td:last-child input',
        ],
        [{ role: 'link', name: 'Default tiddlers:' }, 'role=link[name="Default tiddlers"]'],
        [
          'tr.oddRow:has(:text-is("Default tiddlers:")) >> textarea.tc-edit-texteditor',
          'tr:has(:text-is("Default tiddlers")) td:last-child textarea',
        ],
        [
          'tr.oddRow:has(:text-is("Tags for new journal tiddlers")) >> input',
          'tr:has(:text-is("Tags for new journal tiddlers")) td:last-child input',
        ],
        ['tr.evenRow:has(:text-is("Hello! Current language:")) >> select', 'tr:has-text("Current language") select'],
        [
          'tr.oddRow:has(:text-is("Number of tiddlers:")) >> role=button[name="0"]',
          'tr:has(:text-is("Number of tiddlers")) td:last-child button',
        ],
        [
          'tr.evenRow:has(:text-is("Number of tags:")) >> role=button[name="0"]',
          'tr:has(:text-is("Number of tags")) td:last-child button',
        ],
        [{ role: 'button', name: '17' }, 'tr:has(:text-is("Number of system tiddlers")) td:last-child button'],
        [{ role: 'button', name: '1888' }, 'tr:has(:text-is("Number of shadow tiddlers")) td:last-child button'],
        [
          'tr.oddRow:has(:text-is("Number of overridden shadow tiddlers:")) >> role=button[name="0"]',
          'tr:has(:text-is("Number of overridden shadow tiddlers")) td:last-child button',
        ],
      ],
    },
  },
  {
    app: 'swagger-ui-dist',
    from: '3.17.6',
    to: '5.36.0',
    screens: {
      operations: [
        ['input[placeholder="Filter by tag"]', 'input[placeholder="Filter by tag or path"]'],
        ['div.opblock-summary-post >> a.nostyle', '#operations-notes-addNote .opblock-summary-control'],
        [
          'div.opblock-summary-post >> role=button[name="authorization button unlocked"]',
          '#operations-notes-addNote .authorization__btn',
        ],
        ['div.opblock-summary-delete >> a.nostyle', '#operations-notes-deleteNote .opblock-summary-control'],
        [
          'div.opblock-summary-delete >> role=button[name="authorization button unlocked"]',
          '#operations-notes-deleteNote .authorization__btn',
        ],
      ],
      authorize: [
        [
          'div.auth-container:has(:text-is("key")) >> role=button[name="Authorize"]',
          'div.auth-container:has(:text-is("key")) button.authorize',
        ],
        [
          'div.auth-container:has(:text-is("Basic authorization")) >> role=button[name="Authorize"]',
          'div.auth-container:has(:text-is("Basic authorization")) button.authorize',
        ],
      ],
      operation: [
        [{ label: 'Response content typeapplication/jsontext/plain' }, '#get_notes_responses_select'],
        ['a[data-name="example"]', 'button[data-name=example]'],
        ['a[data-name="model"]', 'button[data-name=model]'],
      ],
      'try it out': [[{ role: 'textbox', name: 'search - Words to look for' }, 'input[placeholder=search]']],
      executed: [['textarea.curl', 'pre.curl']],
      'request body': [
        ['a.inactive', 'td.parameters-col_description button[data-name=model]'],
        [{ label: 'Response content typeapplication/jsontext/plain' }, '#post_notes_responses_select'],
      ],
    },
  },
];
