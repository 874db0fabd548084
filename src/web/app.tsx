import { render } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import type { Session } from '../contracts/http-responses.js';
import { callApi, fetchJson, SIGNED_OUT_EVENT } from './api.js';
import { AppShell } from './app-shell.js';
import { SessionContext } from './hooks.js';
import { SignInPage } from './pages/sign-in.js';

function App({ initialSession }: { initialSession?: Session }) {
  const [session, setSession] = useState(initialSession);
  const clearSession = () => setSession(undefined);
  useEffect(() => addEventListener(SIGNED_OUT_EVENT, clearSession), []);
  if (!session) return <SignInPage onSignedIn={setSession} />;
  return (
    <SessionContext.Provider value={session}>
      <AppShell onSignOut={() => callApi('DELETE', 'session').then(clearSession)} />
    </SessionContext.Provider>
  );
}

const initialSession = await fetchJson<Session>('session').catch(() => undefined);
render(<App initialSession={initialSession} />, document.getElementById('app') ?? document.body);
