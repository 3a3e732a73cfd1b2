// A player tires of talking and wants to read, which no room offers. The game is
// ../../examples/town.json.
export const rooms = ["talk", "read"].flatMap((wants) =>
  Array.from({ length: 40 }, () => ({ wants, available: ["look", "talk", "move"] })),
);

/** What the player does in a room where these distractions have appeared. */
export function playRoom({ wants, available }, placed) {
  const taken = placed.filter(({ type }) => type === wants);
  return [
    ...taken.map(({ id, type }) => ({ type, distraction: id })),
    ...Array.from({ length: available.includes(wants) ? 3 : 0 }, () => ({ type: wants })),
    { type: "move" },
  ];
}
