-- The test's hands in the world: it keeps the play clock, sets the stage and looks. The bot plays
-- through the network like anyone else.
local LOW, HIGH = vector.new(-32, 0, -32), vector.new(47, 15, 47)

local passed = 0
local protected = false

-- For the mod, time passes only when the bot says so. An hour of play then takes seconds, however
-- busy the machine is.
local mod_steps = {}
for i, step in ipairs(core.registered_globalsteps) do
  if core.callback_origins[step].mod == "playvane" then
    table.insert(mod_steps, step)
    core.registered_globalsteps[i] = function() end
  end
end
local function step_mod(seconds)
  for _, step in ipairs(mod_steps) do
    step(seconds)
  end
end
core.register_globalstep(function()
  step_mod(0)
end)

function core.get_gametime()
  return passed
end

function core.is_protected()
  return protected
end

-- Lets the test look at strays before the mod clears them.
if core.settings:get_bool("stage.keep_strays") then
  for _, lbm in ipairs(core.registered_lbms) do
    lbm.action = function() end
  end
end

-- As a mod might, to make its own world repeatable.
math.randomseed(1)

local commands = {}

function commands.emerge(_, _, reply)
  core.emerge_area(LOW, HIGH, function(_, _, remaining)
    if remaining == 0 then reply() end
  end)
end

function commands.pass(_, seconds, reply)
  passed = passed + seconds
  step_mod(seconds)
  reply()
end

function commands.set(_, area, reply)
  core.load_area(area.from, area.to)
  for x = area.from.x, area.to.x do
    for z = area.from.z, area.to.z do
      core.set_node(vector.new(x, area.from.y, z), { name = area.name })
    end
  end
  reply()
end

function commands.protect(_, on, reply)
  protected = on
  reply()
end

function commands.carry(player, lists, reply)
  for name, items in pairs(lists) do
    player:get_inventory():set_list(name, items)
  end
  reply()
end

function commands.inventory(player, _, reply)
  local items = {}
  for _, stack in ipairs(player:get_inventory():get_list("main")) do
    if not stack:is_empty() then table.insert(items, stack:to_string()) end
  end
  reply(items)
end

function commands.find(_, name, reply)
  core.load_area(LOW, HIGH)
  local found = {}
  for i, pos in ipairs(core.find_nodes_in_area(LOW, HIGH, name)) do
    found[i] = { pos = pos, name = core.get_node(pos).name }
  end
  reply(found)
end

-- Returns the mod's items and textures that the game lacks.
function commands.missing(_, _, reply)
  local folder, missing, textures = core.get_modpath("playvane"), {}, {}
  for _, mod in ipairs({ "default", "farming" }) do
    for _, name in ipairs(core.get_dir_list(core.get_modpath(mod) .. "/textures")) do
      textures[name] = true
    end
  end
  for name, node in pairs(core.registered_nodes) do
    for texture in
      (name:find("^playvane:") and table.concat(node.tiles, " ") or ""):gmatch("[%w_]+%.png")
    do
      if not textures[texture] then table.insert(missing, texture) end
    end
  end
  for _, name in ipairs({ "game.json", "distraction_kinds.lua" }) do
    local file = io.open(folder .. "/" .. name)
    for item in file:read("*a"):gmatch("%l+:[%l_]+") do
      if not core.registered_items[item] then table.insert(missing, item) end
    end
    file:close()
  end
  reply(missing)
end

core.register_chatcommand("stage", {
  func = function(name, text)
    local request = core.parse_json(text)
    commands[request.command](core.get_player_by_name(name), request.argument, function(result)
      core.chat_send_player(name, "stage " .. request.id .. " " .. core.write_json(result or {}))
    end)
    return true
  end,
})
