// The reader and the writer of catalogues.
#include "absl/strings/str_cat.h"
#include "google/protobuf/util/message_differencer.h"
#include "server/games/catalogue/csv.h"
#include "server/games/definition.h"
#include "tests/fuzz/targets.h"

namespace playvane::fuzz {
namespace {

v1::Game CatalogueGame() {
  v1::Game game;
  game.set_id("g");
  for (const char* type : {"talk", "Talk", "fight", "=1; "}) game.add_action_types(type);
  (*game.mutable_type_aliases())["combat"] = "fight";
  v1::Distraction& bard = *game.add_distractions();
  bard.set_id("bard");
  bard.set_type("talk");
  v1::Content& camp = *game.add_content();
  camp.set_id("camp");
  (*camp.mutable_types())["fight"] = 0.8;
  (*camp.mutable_types())["talk"] = 0;
  return game;
}

bool RunCatalogue(absl::string_view input) {
  const size_t choice = TakeChoice(input, 8);
  v1::ImportCatalogueRequest request;
  request.set_kind((choice & 1) != 0 ? v1::CATALOGUE_KIND_CONTENT
                                     : v1::CATALOGUE_KIND_DISTRACTIONS);
  request.set_keep_others((choice & 2) != 0);
  if ((choice & 4) != 0) request.set_encoding("windows-1252");
  request.set_file(std::string(input));
  v1::Game game = CatalogueGame();
  if (!ReadCatalogue(request, game).ok()) return false;
  const absl::Status valid = CheckDefinition(game);
  Require(valid.ok(), absl::StrCat("what was read is valid: ", valid.message()));

  const absl::StatusOr<std::string> csv = CatalogueCsv(game, request.kind());
  if (!csv.ok()) return false;
  request.set_file(*csv);
  request.clear_encoding();
  request.clear_keep_others();
  v1::Game again = game;
  const absl::Status read = ReadCatalogue(request, again).status();
  Require(read.ok(), absl::StrCat("an export can be imported: ", read.message()));
  Require(google::protobuf::util::MessageDifferencer::Equals(game, again),
          "importing an export changes nothing");
  return true;
}

Seeds CatalogueSeeds() {
  return {
      WithChoice(0, "id,type,only_in,disabled,data\nmap,fight,inn | road,yes,\"a,\"\"b\"\"\"\n"),
      WithChoice(2, R"(ID|Type|Never in|data)"
                    "\n"
                    R"('007|combat|["a ",3]|'json:"\u003b=")"),
      WithChoice(1, "Quests\r\n\r\nid;pool;FIGHT;weight:talk;notes\r\ncamp;main;0,5;20 %;x\r\n"),
      WithChoice(7, "id\ttypes\ncaf\xe9\ttalk, fight\n"),
      WithChoice(0, std::string("\xff\xfei\0d\0,\0d\0a\0t\0a\0", 16))};
}

}  // namespace

Target CatalogueTarget() { return {"catalogue", RunCatalogue, CatalogueSeeds}; }

}  // namespace playvane::fuzz
