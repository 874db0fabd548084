import type { TestEnvironment } from './environment.ts';

/** Creates a self-signed certificate, and returns its path and that of its key. */
export async function createCertificate(env: TestEnvironment, subjectAltName = 'IP:127.0.0.1') {
  const [cert, key] = [env.resolvePath('cert.pem'), env.resolvePath('key.pem')];
  const request = 'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2 -subj /O=test';
  const args = ['-addext', `subjectAltName=${subjectAltName}`, '-out', cert, '-keyout', key];
  await env.runCommand(['openssl', ...request.split(' '), ...args]);
  return { cert, key };
}
