import { Disc, FilePen, FlaskConical } from 'lucide-react';
import { useState } from 'react';
import { hasTrigger } from '../../../client/definitions/unused-example.ts';
import type { ListedWorkflow } from '../../overview.ts';
import { NewDialog } from '../editor/new-dialog.tsx';
import { linkTo } from '../routes.ts';
import { InitButton } from './init-button.tsx';
import { StartDialog } from './start-dialog.tsx';

/** The shipped workflow that needs no account, key or approval in practice. */
const EXAMPLE = 'hf-papers-to-x';

/** Whether the project has no workflow of its own, and has put no shipped one to work. */
export const isNewProject = (workflows: ListedWorkflow[]) =>
  workflows.every((each) => each.shipped && !hasTrigger(each));

export function FirstSteps({ workflows }: { workflows: ListedWorkflow[] }) {
  const [dialog, setDialog] = useState<'write' | 'practise'>();
  const close = () => setDialog(undefined);
  return (
    <section aria-label="First steps">
      <div className="heading">
        <h1>Make your first workflow</h1>
      </div>
      <div className="first-steps">
        <div className="card padded">
          <h2 className="line">
            <Disc /> Record one
          </h2>
          <p className="faint">
            Do a task once in the browser, or one row of a spreadsheet. pawl writes the workflow that does the rest.
          </p>
          <a className="button primary" href={linkTo('record')}>
            Record a task
          </a>
        </div>
        <div className="card padded">
          <h2 className="line">
            <FilePen /> Write one
          </h2>
          <p className="faint">
            A workflow is one YAML or JSON file. Begin with a small one that runs, and have it checked as you type.
          </p>
          <button type="button" onClick={() => setDialog('write')}>
            Write a workflow
          </button>
        </div>
        <div className="card padded">
          <h2 className="line">
            <FlaskConical /> Try one in practice
          </h2>
          <p className="faint">
            A shipped workflow posts the day’s papers on a stand-in site on this machine. It needs no account, and
            nothing real is sent.
          </p>
          {workflows.some(({ id }) => id === EXAMPLE) ? (
            <button type="button" onClick={() => setDialog('practise')}>
              Try {EXAMPLE}
            </button>
          ) : (
            <InitButton />
          )}
        </div>
      </div>
      {dialog === 'write' && <NewDialog onClose={close} />}
      {dialog === 'practise' && <StartDialog id={EXAMPLE} manner="practice" onClose={close} />}
    </section>
  );
}
