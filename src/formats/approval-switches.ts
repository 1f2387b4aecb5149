import type { Block, CallNode, Plan, PlanNode } from '../plan/plan.ts';
import type { Template } from '../plan/template.ts';
import { blocksOf, loopOf } from '../plan/walk.ts';

/** Stands for a step's value, a variable or an item, which any setting may have shaped. */
const ANY = '*';

/** What conditions read, each as `config.<name>`, `input` or `ANY`. */
interface Reads {
  /** What the conditions read that lead to an approval or past it. Undefined if there is no approval. */
  approvals?: string[];
  /** What the conditions read that lead to a jump or a return. Undefined if there is neither. */
  skips?: string[];
}

/** The settings, as `config.<name>` and `input`, on which it can depend whether an `approve` step is reached. */
export function approvalSwitches(plan: Plan): string[] | 'any' {
  /** Whether a step that is written ahead of the one in hand can have an effect. */
  let hasActed = false;

  function inBlock(block: Block, calls: string[]): Reads {
    const found: Reads = {};
    const nodeAt = (id: Block) => (id === null ? undefined : plan.nodes[id]);
    for (let node = nodeAt(block); node; node = nodeAt(node.next)) {
      const conditions = [node, ...(node.kind === 'branch' ? node.cases : [])].flatMap(({ when }) => namesIn(when));
      // With `onError` the run goes on when a step fails short of its approval, which any setting may bring about.
      const ways = node.onError ? [ANY] : conditions;
      hasActed ||= node.kind === 'agent' || (node.kind === 'do' && node.inDryRun !== 'run');
      for (const { approvals, skips } of inNode(node, calls)) {
        if (approvals) found.approvals = [found.approvals ?? [], found.skips ?? [], ways, approvals].flat();
        if (skips) found.skips = [found.skips ?? [], conditions, skips].flat();
      }
    }
    return found;
  }

  function inNode(node: PlanNode, calls: string[]): Reads[] {
    const handled = typeof node.onError === 'object' ? [inBlock(node.onError.handler, calls)] : [];
    if (node.kind === 'wait' && node.for.kind === 'approve') return [{ approvals: [] }, ...handled];
    // Outside a call, a return also skips whatever would have sent the draft, unless that came first.
    if (node.kind === 'jump' || (node.kind === 'exit' && node.how === 'return' && (calls.length > 0 || hasActed))) {
      return [{ skips: [] }];
    }
    // A return in an item ends only that item, so what came ahead of its loop does not count.
    if (loopOf(node)) hasActed = false;
    if (node.kind === 'call') return [inProcedure(node.procedure, calls, (name) => inCaller(node, name)), ...handled];
    if (node.kind !== 'agent') return [...blocksOf(node, plan).map((block) => inBlock(block, calls)), ...handled];
    // A definition that is an agent's tool gets its config from the model.
    const request = JSON.stringify(node.input);
    const tools = Object.keys(plan.procedures).filter((name) => request.includes(JSON.stringify(name)));
    return [...tools.map((name) => inProcedure(name, calls, () => [ANY])), ...handled];
  }

  function inProcedure(name: string, calls: string[], origin: (read: string) => string[]): Reads {
    if (calls.includes(name)) return {};
    return { approvals: inBlock(plan.procedures[name]?.body ?? null, [...calls, name]).approvals?.flatMap(origin) };
  }

  const { approvals = [] } = inBlock(plan.procedures[plan.id]?.body ?? null, []);
  return approvals.includes(ANY) ? 'any' : [...new Set(approvals)];
}

/** A called definition's config comes from the call's `with`. */
function inCaller({ with: given }: CallNode, name: string): string[] {
  if (!name.startsWith('config.')) return [name];
  return namesIn(given && 'map' in given ? given.map[name.slice('config.'.length)] : given);
}

function namesIn(template: Template | string | undefined): string[] {
  if (template === undefined || typeof template === 'string' || 'value' in template) return [];
  if ('expr' in template) return namesInExpression(template.expr);
  if ('when' in template) return [template.when, template.use].flatMap(namesIn);
  return ('map' in template ? Object.values(template.map) : 'list' in template ? template.list : template.text).flatMap(
    namesIn,
  );
}

/** A name that is neither a member nor a function. One in a text literal counts too, which errs on the safe side. */
const NAME = /(?<![\w.'"]|\.\?)(?:config\.\??\w+\b|[a-z_]\w*\b)(?<call>\s*\()?/gi;

function namesInExpression(source: string): string[] {
  return [...source.matchAll(NAME)].flatMap(({ 0: name, groups }) => {
    if (groups?.call) return name.startsWith('config.') ? [ANY] : [];
    if (['true', 'false', 'null', 'in', 'run'].includes(name)) return [];
    return name === 'input' || name.startsWith('config.') ? [name.replace('?', '')] : [ANY];
  });
}
