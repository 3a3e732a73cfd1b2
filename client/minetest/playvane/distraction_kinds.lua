-- How each distraction of game.json looks, and what it gives. All of a type share a shape and a
-- hint, so that a player learns to know them. All glow alike and give a like amount, since a better
-- prize would be taken whatever the player's taste.
local function boxes(...)
  return { type = "fixed", fixed = { ... } }
end

local BOULDER = boxes({ -0.45, -0.5, -0.4, 0.45, 0, 0.4 }, { -0.3, 0, -0.3, 0.25, 0.3, 0.25 })
local WALL = boxes(
  { -0.5, -0.5, -0.2, 0.5, 0, 0.2 },
  { -0.5, 0, -0.2, -0.2, 0.5, 0.2 },
  { 0.2, 0, -0.2, 0.5, 0.5, 0.2 }
)
local BENCH = boxes(
  { -0.5, 0.1, -0.35, 0.5, 0.3, 0.35 },
  { -0.45, -0.5, -0.3, -0.3, 0.1, 0.3 },
  { 0.3, -0.5, -0.3, 0.45, 0.1, 0.3 }
)

local function boulder(name, mineral, gift)
  return {
    type = "dig",
    name = name,
    hint = "Dig it out",
    node_box = BOULDER,
    tiles = { "default_stone.png^default_mineral_" .. mineral .. ".png" },
    gift = gift,
  }
end

local function wall(name, texture, gift)
  return {
    type = "build",
    name = name,
    hint = "Right-click to lay the last block",
    node_box = WALL,
    tiles = { texture },
    gift = gift,
  }
end

local function plant(name, texture, gift)
  return {
    type = "farm",
    name = name,
    hint = "Right-click to tend it",
    tiles = { texture },
    gift = gift,
  }
end

local function bench(name, texture, gift)
  return {
    type = "craft",
    name = name,
    hint = "Right-click to finish the piece",
    node_box = BENCH,
    tiles = { "default_wood.png^" .. texture, "default_wood.png" },
    gift = gift,
  }
end

return {
  coal_boulder = boulder("Sooty boulder", "coal", "default:coal_lump 2"),
  iron_boulder = boulder("Rusty boulder", "iron", "default:iron_lump"),
  copper_boulder = boulder("Green-streaked boulder", "copper", "default:copper_lump"),
  tin_boulder = boulder("Silvery boulder", "tin", "default:tin_lump"),

  brick_wall = wall("Unfinished brick wall", "default_brick.png", "default:brick 2"),
  stone_wall = wall("Unfinished stone wall", "default_stone_brick.png", "default:stonebrick 3"),
  mossy_wall = wall("Tumbled mossy wall", "default_mossycobble.png", "default:mossycobble 3"),
  sandstone_wall = wall(
    "Unfinished sandstone wall",
    "default_sandstone_brick.png",
    "default:sandstonebrick 3"
  ),

  stray_wheat = plant("Stray wheat", "farming_wheat_7.png", "farming:seed_wheat 3"),
  stray_cotton = plant("Stray cotton", "farming_cotton_8.png", "farming:seed_cotton 3"),
  apple_seedling = plant("Apple seedling", "default_sapling.png", "default:sapling"),
  berry_seedling = plant(
    "Blueberry seedling",
    "default_blueberry_bush_sapling.png",
    "default:blueberry_bush_sapling"
  ),

  torch_bench = bench("Torchmaker's bench", "default_coal_lump.png", "default:torch 4"),
  ladder_bench = bench("Joiner's bench", "default_ladder_wood.png", "default:ladder_wood 3"),
  book_bench = bench("Bookbinder's bench", "default_book.png", "default:book"),
  sign_bench = bench("Signwriter's bench", "default_sign_wood.png", "default:sign_wall_wood"),
}
