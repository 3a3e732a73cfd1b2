// The game that every scenario plays.
export const TOWN = {
  id: "town",
  actionTypes: ["look", "talk", "read"],
  neutralTypes: ["move"],
  distractions: [
    { id: "odd-statue", type: "look" },
    { id: "gossip", type: "talk" },
    { id: "old-map", type: "read" },
  ],
  content: [
    { id: "gallery", types: { look: 1 } },
    { id: "tavern", types: { talk: 1 } },
    { id: "library", types: { read: 1 } },
  ],
};

/** What each of its rooms offers. None has anything to read. */
export const ON_OFFER = ["look", "talk", "move"];
