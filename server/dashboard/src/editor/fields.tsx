// The fields of the editor's dialogs. The browser keeps a form open while one of them is invalid.
import type { ComponentChildren } from "preact";
import { useId, useLayoutEffect, useRef, useState } from "preact/hooks";

interface FieldProps<T> {
  label: string;
  hint?: ComponentChildren;
  /** Only its first value is read, since the field keeps what is typed. */
  value: T;
  onChange: (value: T) => void;
  /** Why the value will not do, if it will not. */
  problem?: string;
}

type Control = HTMLInputElement & HTMLTextAreaElement & HTMLSelectElement;

/** The attributes of a field's control, and the frame to put around it. */
function useField({
  label,
  hint,
  problem,
}: Pick<FieldProps<unknown>, "label" | "hint" | "problem">) {
  const id = useId();
  const ref = useRef<Control>(null);
  useLayoutEffect(() => ref.current?.setCustomValidity(problem ?? ""), [problem]);
  const frame = (control: ComponentChildren) => (
    <div class="field">
      <label for={id}>{label}</label>
      {control}
      <span id={`${id}-note`} class={problem ? "note problem" : "note"}>
        {problem ?? hint}
      </span>
    </div>
  );
  return [{ id, ref, "aria-describedby": `${id}-note` }, frame] as const;
}

/** Spaces around what is typed are dropped. A value that is not touched keeps its own. */
export function NameField({ optional, ...field }: FieldProps<string> & { optional?: boolean }) {
  const [control, frame] = useField(field);
  const [text, setText] = useState(field.value);
  return frame(
    <input
      {...control}
      value={text}
      required={!optional}
      pattern={optional ? undefined : ".*\\S.*"}
      autocomplete="off"
      autocapitalize="none"
      spellcheck={false}
      onInput={({ currentTarget: { value } }) => {
        setText(value);
        field.onChange(value.trim());
      }}
    />,
  );
}

export function TextField({ required, ...field }: FieldProps<string> & { required?: boolean }) {
  const [control, frame] = useField(field);
  const [text, setText] = useState(field.value);
  return frame(
    <textarea
      {...control}
      value={text}
      required={required}
      rows={Math.min(Math.max(text.split("\n").length, 2), 8)}
      autocapitalize="none"
      spellcheck={false}
      onInput={({ currentTarget: { value } }) => {
        setText(value);
        field.onChange(value);
      }}
    />,
  );
}

/**
 * One name to a line, or with `commas` several. A name that was there keeps its stray spaces, since
 * a build sends them.
 */
export function NamesField({
  commas,
  ...field
}: FieldProps<string[]> & { required?: boolean; commas?: boolean }) {
  const [first] = useState(field.value);
  const read = (text: string) =>
    text.split(commas ? /[\n,]/ : "\n").map((line) => (first.includes(line) ? line : line.trim()));
  return (
    <TextField
      {...field}
      value={first.join("\n")}
      onChange={(text) => field.onChange([...new Set(read(text).filter(Boolean))])}
    />
  );
}

/** From zero to `max`. It is undefined while it is empty. */
export function NumberField({
  max,
  whole,
  placeholder,
  ...field
}: FieldProps<number | undefined> & { max?: number; whole?: boolean; placeholder: string }) {
  const [control, frame] = useField(field);
  const [first] = useState(field.value?.toString());
  return frame(
    <input
      {...control}
      type="number"
      min={0}
      max={max}
      step={whole ? 1 : "any"}
      placeholder={placeholder}
      defaultValue={first}
      onInput={({ currentTarget: { value } }) => field.onChange(value ? Number(value) : undefined)}
    />,
  );
}

export function SelectField({
  options,
  ...field
}: FieldProps<string> & { options: [value: string, text: string][] }) {
  const [control, frame] = useField(field);
  return frame(
    <select
      {...control}
      value={field.value}
      onChange={(event) => field.onChange(event.currentTarget.value)}
    >
      {options.map(([value, text]) => (
        <option value={value}>{text}</option>
      ))}
    </select>,
  );
}

/** A checkbox, or with `group` one of several radio buttons. */
export function Option({
  label,
  hint,
  value,
  onChange,
  group,
}: FieldProps<boolean> & { group?: string }) {
  const id = useId();
  return (
    <div class="option">
      <input
        id={id}
        type={group ? "radio" : "checkbox"}
        name={group}
        checked={value}
        aria-describedby={`${id}-note`}
        onChange={(event) => onChange(event.currentTarget.checked)}
      />
      <label for={id}>{label}</label>
      <span id={`${id}-note`} class="note">
        {hint}
      </span>
    </div>
  );
}

/** A value that a dialog edits, and for each of its parts the properties of a field. */
export function useForm<T extends object>(first: T) {
  const [value, setValue] = useState(first);
  const bind = <K extends keyof T>(key: K) => ({
    value: value[key],
    onChange: (part: T[K]) => setValue((old) => ({ ...old, [key]: part })),
  });
  return [value, bind] as const;
}
