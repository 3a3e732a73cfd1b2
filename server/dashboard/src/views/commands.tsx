// What the pages that change something share: the button, the question before it, and the result.
import type { ComponentChildren } from "preact";
import { useContext, useLayoutEffect, useRef, useState } from "preact/hooks";
import { GrantContext, useReadOnlyReason } from "../access";

interface Progress {
  busy?: boolean;
  done?: string;
  error?: string;
}

/** What an edit did, and the revision that it made. */
interface Published {
  done: string;
  revision: number;
}

/** The work may return a sentence that says what it did. */
export type Run = (work: () => Promise<string | Published | void>) => void;

/** Runs work that a button asked for. News of an edit lasts until `revisionNow` passes its own. */
export function useCommand(revisionNow = 0): [Progress, Run] {
  const [progress, setProgress] = useState<Progress & { revision?: number }>({});
  const run: Run = (work) => {
    setProgress({ busy: true });
    work().then(
      (result) => setProgress(typeof result === "string" ? { done: result } : (result ?? {})),
      (cause: Error) => setProgress({ error: cause.message }),
    );
  };
  return [(progress.revision ?? Infinity) < revisionNow ? {} : progress, run];
}

/**
 * A button that needs an admin key. Any other key finds it disabled, with the reason. While it is
 * `disabled` for a cause of its own it can keep the focus, which a dialog gives back to it.
 */
export function CommandButton({
  disabled,
  tone,
  label,
  onClick,
  children,
}: {
  disabled?: boolean;
  tone?: "primary" | "danger";
  /** For screen readers, where the text alone does not say which one it is. */
  label?: string;
  onClick: () => void;
  children: ComponentChildren;
}) {
  const reason = useReadOnlyReason();
  const idle = !useContext(GrantContext) || disabled;
  return (
    <button
      type="button"
      class={tone}
      disabled={!!reason}
      title={reason}
      aria-label={label}
      aria-disabled={idle ? "true" : undefined}
      onClick={idle ? undefined : onClick}
    >
      {children}
    </button>
  );
}

/** Says why the buttons beside it are disabled, since a phone shows no tooltip. */
export function ReadOnlyNote() {
  const reason = useReadOnlyReason();
  return reason ? <p class="note">{reason}</p> : null;
}

export function Result({ of: { done, error } }: { of: Progress }) {
  const shown = useRef<HTMLParagraphElement>(null);
  useLayoutEffect(() => {
    // The button may be far down a long page.
    shown.current?.scrollIntoView({ block: "nearest" });
  }, [done, error]);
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

/**
 * A modal question. It takes the focus, and gives it back when it closes. The focus starts on its
 * first field, or else on Cancel. `onClose` is called whatever the answer. Without `onConfirm` it
 * only informs.
 */
export function Confirm({
  title,
  action,
  tone = "primary",
  ready = true,
  staysOpen,
  onConfirm,
  onClose,
  children,
}: {
  title: string;
  action: string;
  tone?: "primary" | "danger";
  /** Whether the action may be taken yet. */
  ready?: boolean;
  /** For an action that shows its result here. */
  staysOpen?: boolean;
  onConfirm?: () => void;
  onClose: () => void;
  children: ComponentChildren;
}) {
  const dialog = useRef<HTMLDialogElement>(null);
  const cancel = useRef<HTMLButtonElement>(null);
  useLayoutEffect(() => {
    const element = dialog.current;
    element?.showModal();
    const field = element?.querySelector<HTMLElement>(
      "input:not([type=radio]), :checked[type=radio], select, textarea",
    );
    (field ?? cancel.current)?.focus({ preventScroll: true });
    // Only closing gives the focus back, and its owner may remove it while it is open.
    return () => element?.close();
  }, []);
  const close = () => {
    dialog.current?.close();
    onClose();
  };
  return (
    <dialog ref={dialog} class="card" aria-label={title} onClose={onClose}>
      <form
        onSubmit={(event) => {
          event.preventDefault();
          if (!ready || !onConfirm) return;
          if (!staysOpen) close();
          onConfirm();
        }}
      >
        <h2>{title}</h2>
        {children}
        <div class="buttons">
          <button ref={cancel} type="button" onClick={close}>
            Cancel
          </button>
          {onConfirm && (
            <button class={tone} aria-disabled={ready ? undefined : "true"}>
              {action}
            </button>
          )}
        </div>
      </form>
    </dialog>
  );
}
