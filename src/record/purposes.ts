import type { PageGesture } from './messages.ts';

export type Purpose = Extract<PageGesture, { verb: 'fill' }>['purpose'];

const SECRET_WORDS =
  /passw|passphrase|(_|\b)pass\b|\bpwd?\b|kennwort|wachtwoord|mot de passe|contraseña|senha|hasło|lösenord|пароль|密码|パスワード|secret(?![a-z])|\btoken|(api|private).?key|\bpin\b|\bcv[cv]\b|card.?number/i;
const CODE_WORDS =
  /one.?time|\bt?otp|2fa|mfa|passcode|two.?factor|(verification|confirmation|security|authenticat\w+|login|digit|sms|recovery|backup|enter (the|your)).?code|^code$/im;

/** What a field is for, if its label, name or id tells. Each of those is a line of `names`. */
export function purposeByName(names: string): Purpose | undefined {
  if (CODE_WORDS.test(names)) return 'code';
  if (SECRET_WORDS.test(names)) return 'password';
  return /search|filter/i.test(names) ? 'search' : undefined;
}
