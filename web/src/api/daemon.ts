// Requests to the daemon.

export class Refusal extends Error {
  readonly status: number;

  constructor(status: number, message: string) {
    super(message);
    this.status = status;
  }
}

async function request<T>(path: string, init?: RequestInit): Promise<T> {
  const response = await fetch(path, init);
  if (response.ok) return response.status === 204 ? (null as T) : response.json();
  const reply = await response.json().catch(() => ({}));
  throw new Refusal(response.status, reply.error ?? `The daemon answered ${response.status}`);
}

export function get<T>(path: string, query: Record<string, string | number | null> = {}): Promise<T> {
  const given = Object.entries(query).flatMap(([name, value]) => (value === null ? [] : [[name, String(value)]]));
  return request(given.length ? `${path}?${new URLSearchParams(given)}` : path);
}

export function isAnswering(withinMs: number): Promise<boolean> {
  return request("/api/status", { signal: AbortSignal.timeout(withinMs) }).then(Boolean, () => false);
}

export function post<T>(path: string, body: object): Promise<T> {
  return request(path, { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) });
}
