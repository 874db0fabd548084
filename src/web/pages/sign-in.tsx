import { useState } from 'preact/hooks';
import type { Session } from '../../contracts/http-responses.js';
import { getErrorCode, getErrorMessage } from '../../util/errors.js';
import { callApi } from '../api.js';
import { ErrorMessage } from '../components/common.js';

export function SignInPage({ onSignedIn }: { onSignedIn(session: Session): void }) {
  const [errorMessage, setErrorMessage] = useState<string>();
  const handleSubmit = (event: SubmitEvent & { currentTarget: HTMLFormElement }) => {
    event.preventDefault();
    const token = new FormData(event.currentTarget).get('token');
    callApi<Session>('POST', 'session', { body: { token } }).then(onSignedIn, (error) =>
      setErrorMessage(
        getErrorCode(error) === 'unauthorized' ? 'that is not the token' : getErrorMessage(error),
      ),
    );
  };
  return (
    <main class="sign-in">
      <form class="panel" onSubmit={handleSubmit}>
        <img src="/icon.svg" alt="" width="48" height="48" />
        <h1>Sign in to midfs</h1>
        <label>
          Token
          <input name="token" type="password" autocomplete="current-password" required />
        </label>
        <ErrorMessage text={errorMessage} />
        <button type="submit" class="primary">
          Sign in
        </button>
        <small>
          Run <code>midfs status</code> on the server to see where the token is kept.
        </small>
      </form>
    </main>
  );
}
