/* What a variable's name tells of it. docs/reference/server.md has the same rules in words. */

export type Variables = Record<string, string>;

const anyOf = (names: string) => new RegExp(`^(${names.trim().split(/\s+/).join('|')})$`);

const DESKTOP = anyOf('DISPLAY WAYLAND_DISPLAY XAUTHORITY DBUS_SESSION_BUS_ADDRESS XDG_RUNTIME_DIR TMPDIR');
const MACHINE = anyOf(`
  PATH HOME USER LOGNAME SHELL PWD OLDPWD SHLVL TERM COLORTERM NO_COLOR TZ LANG LANGUAGE
  LC_(ALL|COLLATE|CTYPE|MESSAGES|MONETARY|NUMERIC|TIME) XDG_(DATA|CACHE|CONFIG|STATE)_(HOME|DIRS)
  (LD|DYLD)_LIBRARY_PATH NODE_(PATH|OPTIONS|EXTRA_CA_CERTS) PYTHON(PATH|HOME) VIRTUAL_ENV CONDA_PREFIX GO(PATH|ROOT)
  (JAVA|CARGO|RUSTUP|GEM|PNPM)_HOME (PYENV|RBENV)_ROOT NVM_DIR BUN_INSTALL SSL_CERT_(FILE|DIR) (REQUESTS|CURL)_CA_BUNDLE
  CHROME_BIN PLAYWRIGHT_BROWSERS_PATH DEVICE_PROFILE FLOW_DIR TEMPORAL_(ADDRESS|NAMESPACE|PROFILE|CONFIG_FILE)
  PAWL_(PROJECT|RUN_ID|STATE_DIR|PORT|IDLE_MINUTES|TEMPORAL_(BIN|DOWNLOAD)|VALUES_(DIR|BUCKET))
  PAWL_(LEDGER_NAMESPACE|PLATFORMS|WORKER|METRICS|HOOKS)`);
const PROXY = /^(https?|all|no)_proxy$/i;
const SESSION = anyOf(`
  _ __.* PS[1-4] PROMPT.* HIST.* LINES COLUMNS LS_?COLORS HOSTNAME HOST HOSTTYPE MAIL STY WINDOWID INIT_CWD GPG_TTY
  INVOCATION_ID JOURNAL_STREAM SECURITYSESSIONID SESSION_MANAGER GIT_ASKPASS CLAUDECODE npm_[a-z].*
  CLAUDE_CODE_(ENTRYPOINT|SSE_PORT|SESSION_ID) SSH_(AUTH_SOCK|AGENT_PID|ASKPASS|CLIENT|CONNECTION|TTY)
  (TERM|TMUX|ZELLIJ|XDG|XPC|GNOME|KDE|QT|GTK|DESKTOP|SYSTEMD|WSL|WT|VSCODE|CURSOR|ITERM|LC|KITTY|ALACRITTY)(_.*)?
  (WEZTERM|GHOSTTY|KONSOLE|WARP|STARSHIP|ATUIN|DIRENV|FNM|P9K|HOMEBREW)_.*`);
const CREDENTIAL = /KEY|TOKEN|SECRET|PASS|CREDENTIAL|AUTH|COOKIE|(^|_)(PAT|PIN|PWD?|DSN)$/i;
const ACCOUNT_OR_PLACE =
  /(USER(NAME)?|LOGIN|ACCOUNT|EMAIL|PROFILE|TENANT|ORG|PROJECT|CONTEXT|CONFIG|ENV|REGION|BUCKET|DATABASE|HOST|ENDPOINT|UR[LI])(_ID|_NAME|_FILE|_DIR)?$/i;

/** The variable names a part of the present login, such as its screen, so an old value leads nowhere. */
export const isOfDesktop = (name: string) => DESKTOP.test(name);

/** The variable says where things are on this machine, and is no secret. */
export const isOfMachine = (name: string) => MACHINE.test(name) || isOfDesktop(name);

/** The variable belongs to the machine's network, but may hold a password. */
export const isProxy = (name: string) => PROXY.test(name);

/** A terminal, a desktop or a launcher made the variable up, and no later shell has the same value. */
export const isOfSession = (name: string) => SESSION.test(name);

export const isCredential = (name: string) => CREDENTIAL.test(name) && !isOfSession(name);

/** A program may read the variable unasked, to learn as whom or where it acts. */
export const isIdentity = (name: string) => isCredential(name) || (ACCOUNT_OR_PLACE.test(name) && !isOfSession(name));

/** The variables that are set and whose name passes `fits`. */
export function variablesIn(env: NodeJS.ProcessEnv, fits: (name: string) => boolean = () => true): Variables {
  const kept: Variables = {};
  for (const [name, value] of Object.entries(env)) if (value !== undefined && fits(name)) kept[name] = value;
  return kept;
}
