-- Reads the engine's events as the four types of action, and says which of them a player has at
-- hand.
local activity = {}

local TYPES = { "dig", "build", "farm", "craft" }
local FIELD_RADIUS = 8
-- Fewer blocks than this build nothing.
local ENOUGH_BLOCKS = 8

local function in_any_group(name, ...)
  for _, group in ipairs({ ... }) do
    if core.get_item_group(name, group) > 0 then return true end
  end
  return false
end

local function is_crop(name)
  return in_any_group(name, "plant", "seed")
end

local function is_block(name)
  local definition = core.registered_nodes[name]
  return definition ~= nil and definition.walkable
end

local function is_material(name)
  return in_any_group(name, "tree", "wood", "stick") or name:find("_ingot$") ~= nil
end

-- Returns the types that the player could take up here and now, for a scene's `available`. `recent`
-- has those that they have just done, which must have been possible.
function activity.available(player, recent)
  local at_hand, blocks = table.copy(recent), 0
  for _, stack in ipairs(player:get_inventory():get_list("main") or {}) do
    local name = stack:get_name()
    at_hand.dig = at_hand.dig or in_any_group(name, "pickaxe", "shovel", "axe")
    at_hand.farm = at_hand.farm or in_any_group(name, "hoe")
    at_hand.craft = at_hand.craft or is_material(name)
    if is_block(name) then blocks = blocks + stack:get_count() end
  end
  at_hand.build = at_hand.build or blocks >= ENOUGH_BLOCKS
  at_hand.farm = at_hand.farm
    or core.find_node_near(player:get_pos(), FIELD_RADIUS, { "group:field", "group:plant" })
      ~= nil

  local available = { "move" }
  for _, action_type in ipairs(TYPES) do
    if at_hand[action_type] then table.insert(available, action_type) end
  end
  return available
end

-- Calls `listener(player, type)` for each action from now on.
function activity.watch(listener)
  local function report(actor, action_type)
    -- Machines act through objects that pose as their owners.
    if type(actor) == "userdata" and actor:is_player() then listener(actor, action_type) end
  end

  core.register_on_dignode(function(_, node, digger)
    report(digger, is_crop(node.name) and "farm" or "dig")
  end)

  core.register_on_placenode(function(_, node, placer)
    if is_crop(node.name) or in_any_group(node.name, "sapling") then
      report(placer, "farm")
    elseif not in_any_group(node.name, "torch") then
      -- A miner's torches are not building.
      report(placer, "build")
    end
  end)

  core.register_on_craft(function(_, player)
    report(player, "craft")
  end)

  -- Tilling and sowing set nodes directly, so no callback hears of them.
  for name, side in pairs({ hoe_on_use = "under", place_seed = "above" }) do
    local original = farming[name]
    farming[name] = function(stack, player, pointed, ...)
      local pos = pointed and pointed[side]
      local before = pos and core.get_node(pos).name
      local result = original(stack, player, pointed, ...)
      if pos and core.get_node(pos).name ~= before then report(player, "farm") end
      return result
    end
  end
end

return activity
