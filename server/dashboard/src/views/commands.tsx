// What the pages that change something share: a call's progress, and the question before it.
import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";

interface Progress {
  busy?: boolean;
  done?: string;
  error?: string;
}

/** Runs work that a button asked for. The work may return a sentence that says what it did. */
export function useCommand() {
  const [progress, setProgress] = useState<Progress>({});
  const run = (work: () => Promise<string | void>) => {
    setProgress({ busy: true });
    work().then(
      (done) => setProgress({ done: done ?? undefined }),
      (cause: Error) => setProgress({ error: cause.message }),
    );
  };
  return [progress, run] as const;
}

export function Result({ of: { done, error } }: { of: Progress }) {
  const shown = useRef<HTMLParagraphElement>(null);
  // The button may be far down a long page.
  useLayoutEffect(() => shown.current?.scrollIntoView({ block: "nearest" }), [done, error]);
  return done || error ? (
    <p
      ref={shown}
      class={`result ${error ? "error" : "success"}`}
      role={error ? "alert" : "status"}
    >
      {error ?? done}
    </p>
  ) : null;
}

/** A modal question. `onClose` is called whatever the answer. Without `onConfirm` it only informs. */
export function Confirm({
  title,
  action,
  onConfirm,
  onClose,
  children,
}: {
  title: string;
  action: string;
  onConfirm?: () => void;
  onClose: () => void;
  children: ComponentChildren;
}) {
  const dialog = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => dialog.current?.showModal(), []);
  const close = () => dialog.current?.close();
  return (
    <dialog ref={dialog} class="card" aria-label={title} onClose={onClose}>
      <h2>{title}</h2>
      {children}
      <div class="buttons">
        <button autofocus onClick={close}>
          Cancel
        </button>
        {onConfirm && (
          <button
            class="primary"
            onClick={() => {
              close();
              onConfirm();
            }}
          >
            {action}
          </button>
        )}
      </div>
    </dialog>
  );
}
