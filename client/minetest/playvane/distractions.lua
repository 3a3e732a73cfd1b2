-- Puts distractions into the world, and takes them out again. One only ever replaces air, and only
-- a distraction is ever removed. Nothing about them is saved, so any that a crash left are strays.
local kinds, give = ...

local distractions = { ids = {} }

-- Where to try, in turn: nodes from the player, and radians from where they look.
local DISTANCES = { 6, 4, 8, 2 }
local ANGLES = { 0.3, -0.3, 0, 0.6, -0.6 }
local HEIGHTS = { 0, 1, -1, 2, -2, -3 }

-- Each is `{id, type, pos, owner, on_used}`, under its position's hash.
local live = {}

local function find(pos)
  return live[core.hash_node_position(pos)]
end

local function stands(distraction)
  return core.get_node(distraction.pos).name == "playvane:" .. distraction.id
end

function distractions.remove(distraction)
  if find(distraction.pos) ~= distraction then return end
  live[core.hash_node_position(distraction.pos)] = nil
  core.load_area(distraction.pos)
  if stands(distraction) then core.remove_node(distraction.pos) end
end

-- Whether something else, such as water or a player's block, has taken its place.
function distractions.is_lost(distraction)
  return core.get_node_or_nil(distraction.pos) ~= nil and not stands(distraction)
end

local function use(pos, player)
  local distraction = find(pos)
  if not distraction then return core.remove_node(pos) end
  if not core.is_player(player) then return end
  local name = player:get_player_name()
  if name ~= distraction.owner then
    return core.chat_send_player(name, "That was left for " .. distraction.owner .. ".")
  end
  distractions.remove(distraction)
  give(player, kinds[distraction.id].gift)
  core.sound_play("default_place_node", { pos = pos }, true)
  distraction.on_used(distraction)
end

local function use_by_digging(pos, _, player)
  use(pos, player)
end

local function use_by_clicking(pos, _, player)
  use(pos, player)
  -- The engine sets the wielded stack from this, and the gift may have gone there.
  return core.is_player(player) and player:get_wielded_item() or nil
end

for id, kind in pairs(kinds) do
  local is_dug = kind.type == "dig"
  table.insert(distractions.ids, id)
  core.register_node("playvane:" .. id, {
    description = kind.name,
    drawtype = kind.node_box and "nodebox" or "plantlike",
    node_box = kind.node_box,
    tiles = kind.tiles,
    paramtype = "light",
    sunlight_propagates = true,
    light_source = 9,
    -- It is never in the way of a player, their blocks or their water.
    walkable = false,
    buildable_to = true,
    floodable = true,
    drop = "",
    groups = {
      playvane_distraction = 1,
      not_in_creative_inventory = 1,
      dig_immediate = is_dug and 2 or nil,
    },
    diggable = is_dug,
    on_dig = is_dug and use_by_digging or nil,
    on_rightclick = not is_dug and use_by_clicking or nil,
  })
end
table.sort(distractions.ids)

core.register_lbm({
  label = "Clear stray distractions",
  name = "playvane:clear_strays",
  nodenames = { "group:playvane_distraction" },
  run_at_every_load = true,
  action = function(pos)
    if not find(pos) then core.remove_node(pos) end
  end,
})

-- Air on natural ground, which keeps them out of houses and fields, and on nobody's land.
local function is_free(pos, name)
  if core.get_node(pos).name ~= "air" or find(pos) then return false end
  local below = core.get_node(vector.offset(pos, 0, -1, 0)).name
  local ground = core.registered_nodes[below]
  return ground ~= nil
    and ground.walkable
    and ground.is_ground_content
    and core.get_item_group(below, "field") == 0
    and not core.is_protected(pos, "")
    and not core.is_protected(pos, name)
end

-- Grass and flowers hide nothing.
local function is_in_view(eye, pos)
  for pointed in core.raycast(eye, pos, false, false) do
    local node = core.registered_nodes[core.get_node(pointed.under).name]
    if not node or node.walkable then return false end
  end
  return true
end

-- An object that the player never saw would count as refused, so it goes in front of them.
local function find_place(player)
  local feet, name = player:get_pos(), player:get_player_name()
  local eye = vector.offset(feet, 0, player:get_properties().eye_height, 0)
  for _, distance in ipairs(DISTANCES) do
    for _, angle in ipairs(ANGLES) do
      local direction = core.yaw_to_dir(player:get_look_horizontal() + angle)
      local column = vector.add(feet, vector.multiply(direction, distance))
      for _, height in ipairs(HEIGHTS) do
        local pos = vector.round(vector.offset(column, 0, height + 0.25, 0))
        if is_free(pos, name) and is_in_view(eye, pos) then return pos end
      end
    end
  end
end

-- Returns the distraction, or nil if there is no place for it. Only `player` can use it.
function distractions.place(id, player, on_used)
  local kind = kinds[id]
  local pos = kind and find_place(player)
  if not pos then return nil end
  core.set_node(pos, { name = "playvane:" .. id })
  core.get_meta(pos):set_string("infotext", kind.name .. "\n" .. kind.hint)
  local distraction =
    { id = id, type = kind.type, pos = pos, owner = player:get_player_name(), on_used = on_used }
  live[core.hash_node_position(pos)] = distraction
  return distraction
end

return distractions
