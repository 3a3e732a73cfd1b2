// Edits to a game's types, which carry along everything that names them.
import type { Game } from "../messages";

export interface TypeEntry {
  name: string;
  neutral: boolean;
  /** Other names that count as it. */
  aliases: string[];
}

export function typesOf(game: Game): TypeEntry[] {
  const aliases = new Map<string, string[]>();
  for (const [alias, type] of Object.entries(game.typeAliases))
    aliases.set(type, [...(aliases.get(type) ?? []), alias]);
  const entry = (neutral: boolean) => (name: string) => ({
    name,
    neutral,
    aliases: aliases.get(name)?.sort() ?? [],
  });
  return [...game.actionTypes.map(entry(false)), ...game.neutralTypes.map(entry(true))];
}

/** The type that `name` is, or stands for. */
export function typeCalled(game: Game, name: string): string | undefined {
  if (Object.hasOwn(game.typeAliases, name)) return game.typeAliases[name];
  return game.actionTypes.includes(name) || game.neutralTypes.includes(name) ? name : undefined;
}

/** Hands `from`'s distractions and weights to `to`. Without it, what is left with no type goes. */
function moveUses(game: Game, from: string, to?: string): Game {
  const distractions = game.distractions.flatMap((item) =>
    item.type !== from ? item : to ? { ...item, type: to } : [],
  );
  const content = game.content.flatMap((item) => {
    const weights = new Map(Object.entries(item.types));
    const moved = weights.get(from);
    if (moved === undefined) return item;
    weights.delete(from);
    if (to) weights.set(to, moved + (weights.get(to) ?? 0));
    return [...weights.values()].some(Boolean)
      ? { ...item, types: Object.fromEntries(weights) }
      : [];
  });
  return { ...game, distractions, content };
}

function withTypes(game: Game, types: TypeEntry[]): Game {
  return {
    ...game,
    actionTypes: types.filter(({ neutral }) => !neutral).map(({ name }) => name),
    neutralTypes: types.filter(({ neutral }) => neutral).map(({ name }) => name),
    typeAliases: Object.fromEntries(
      types.flatMap(({ name, aliases }) =>
        aliases.filter((alias) => alias !== name).map((alias) => [alias, name]),
      ),
    ),
  };
}

export const addType = (game: Game, type: TypeEntry) => withTypes(game, [...typesOf(game), type]);

export function replaceType(game: Game, name: string, next: TypeEntry): Game {
  const types = typesOf(game).map((type) => (type.name === name ? next : type));
  return withTypes(moveUses(game, name, next.neutral ? undefined : next.name), types);
}

/** Makes `names` count as the type called `name`. */
export function addAliases(game: Game, name: string, names: string[]): Game {
  const types = typesOf(game).map((type) =>
    type.name === name ? { ...type, aliases: [...type.aliases, ...names] } : type,
  );
  return withTypes(game, types);
}

/** With `heir`, its actions, distractions and weights become that type's. */
export function removeType(game: Game, { name, aliases }: TypeEntry, heir?: string): Game {
  const rest = withTypes(
    moveUses(game, name, heir && game.actionTypes.includes(heir) ? heir : undefined),
    typesOf(game).filter((type) => type.name !== name),
  );
  return heir ? addAliases(rest, heir, [name, ...aliases]) : rest;
}
