import { useState } from "preact/hooks";
import { signIn } from "../access";
import { Heading } from "../views/layout";

export function SignInPage({ refusal }: { refusal?: string }) {
  const [key, setKey] = useState("");
  return (
    <>
      <Heading title="Sign in">
        This server needs an API key with the read-only or admin role. It is kept for this tab only.
      </Heading>
      {refusal && (
        <p class="error" role="alert">
          <strong>The key was refused.</strong> {refusal}
        </p>
      )}
      <form
        class="card sign-in"
        onSubmit={(event) => {
          event.preventDefault();
          signIn(key.trim());
        }}
      >
        <label>
          API key
          <input
            type="password"
            autocomplete="off"
            required
            pattern="\s*[!-~]+\s*"
            title="A key is printable ASCII, with no spaces."
            value={key}
            onInput={(event) => setKey(event.currentTarget.value)}
          />
        </label>
        <button class="primary">Sign in</button>
      </form>
      <p class="note">
        An operator makes one with <code>playvane keys create --role read-only</code>.
      </p>
    </>
  );
}
