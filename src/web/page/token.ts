const KEY = 'pawl:token';

/** Moves the token from the address into this browser's storage, so that a link which is copied does not hold it. */
function takeToken(): string {
  const given = new URLSearchParams(location.search).get('token');
  if (given === null) return localStorage.getItem(KEY) ?? '';
  localStorage.setItem(KEY, given);
  history.replaceState(null, '', location.pathname + location.hash);
  return given;
}

export const token = takeToken();
