import type { Forecast } from '../../../client/index.ts';
import { Pending, Prose } from './text.tsx';

/** What the client says a dialog's button will do. */
export function Outlook({ forecast, error }: { forecast?: Forecast; error: Error | null }) {
  const refusal = error?.message ?? forecast?.refusal;
  if (refusal) {
    return (
      <p className="notice warn">
        <Prose text={refusal} />
      </p>
    );
  }
  if (!forecast) return <Pending error={null} />;
  return forecast.outlook.map((sentence) => (
    <p key={sentence}>
      <Prose text={sentence} />
    </p>
  ));
}
