// Calls to the node that served this page.

export class ApiError extends Error {
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

/** Leaves out the parameters that are empty. */
export function queryOf(parameters) {
  const given = Object.entries(parameters).filter(([, value]) => (value ?? '') !== '');
  return given.length ? '?' + new URLSearchParams(given) : '';
}

export const get = (route, parameters = {}) => call(route + queryOf(parameters), {});

export const post = (route, body) =>
  call(route, {method: 'POST', headers: {'content-type': 'application/json'}, body: JSON.stringify(body)});

async function call(target, options) {
  const response = await fetch('api/v1/' + target, options).catch(() => {
    throw new ApiError(0, 'This node does not answer. Start it, or open the console of another node.');
  });
  if (response.status === 401 && target !== 'login') {
    dispatchEvent(new Event('loggedout'));
  }
  if (!response.ok) {
    throw new ApiError(response.status, (await response.text()).trim());
  }
  return response.headers.get('content-type') === 'application/json' ? response.json() : response.text();
}
