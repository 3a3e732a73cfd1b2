// Catalogues as CSV: what is written, and files as people save them.
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "base/text/csv_parser.h"
#include "gmock/gmock.h"
#include "google/protobuf/text_format.h"
#include "server/games/catalogue/csv.h"
#include "server/games/definition.h"
#include "server/games/limits.h"

namespace playvane {
namespace {

using absl::StrCat;
using testing::ElementsAre;
using testing::HasSubstr;

constexpr v1::CatalogueKind kDistractions = v1::CATALOGUE_KIND_DISTRACTIONS;
constexpr v1::CatalogueKind kContent = v1::CATALOGUE_KIND_CONTENT;

constexpr const char* kItems = R"(
    distractions { id: 'bard' type: 'talk' only_in: ['inn', 'road'] data: 'Prefabs/Bard' }
    distractions { id: 'rat' type: 'fight' never_in: 'inn' disabled: true }
    content { id: 'camp' pool: 'quests' types { key: 'fight' value: 0.8 }
              types { key: 'talk' value: 0.2 } }
    content { id: 'café' types { key: 'talk' value: 1.25 } only_in: 'town' disabled: true })";

v1::Game GameWith(const std::string& items) {
  v1::Game game;
  EXPECT_TRUE(google::protobuf::TextFormat::ParseFromString(
      R"(id: 'g' action_types: ['talk', 'fight'] neutral_types: 'move'
         type_aliases { key: 'combat' value: 'fight' })" +
          items,
      &game));
  return game;
}

class CatalogueTest : public testing::Test {
 protected:
  absl::StatusOr<v1::ImportCatalogueResponse> Read(v1::CatalogueKind kind,
                                                   const std::string& file) {
    request_.set_kind(kind);
    request_.set_file(file);
    return ReadCatalogue(request_, game_);
  }

  void ExpectGame(v1::CatalogueKind kind, const std::string& file, const std::string& items) {
    EXPECT_EQ(Read(kind, file).status(), absl::OkStatus()) << file;
    EXPECT_EQ(game_.DebugString(), GameWith(items).DebugString()) << file;
  }

  void ExpectFault(v1::CatalogueKind kind, const std::string& file, const std::string& cause) {
    const std::string before = game_.DebugString();
    const absl::Status status = Read(kind, file).status();
    EXPECT_TRUE(absl::IsInvalidArgument(status)) << cause;
    EXPECT_THAT(std::string(status.message()), HasSubstr(cause));
    EXPECT_EQ(game_.DebugString(), before);
  }

  v1::Game game_ = GameWith(kItems);
  v1::ImportCatalogueRequest request_;
};

TEST_F(CatalogueTest, AnExportHasARowForEachItem) {
  EXPECT_EQ(*CatalogueCsv(game_, kDistractions), R"(id,type,only_in,never_in,disabled,data
"bard","talk","inn | road",,,"Prefabs/Bard"
"rat","fight",,"inn",yes,
)");
  EXPECT_EQ(*CatalogueCsv(game_, kContent),
            R"(id,"weight:talk","weight:fight",pool,only_in,never_in,disabled,data
"camp",0.2,0.8,"quests",,,,
"café",1.25,,,"town",,yes,
)");
  EXPECT_TRUE(absl::IsInvalidArgument(CatalogueCsv(game_, {}).status()));
  ExpectFault({}, "id,type\n", "kind must be");
}

TEST_F(CatalogueTest, AFileAsPeopleSaveItMeansWhatACleanOneDoes) {
  const std::string clean =
      "id,pool,fight,talk,only_in,disabled\ncamp,quests,0.8,0.2,,\ncafé,,,1.25,town,yes\n";
  const std::string german =
      "ID;Pool;Weight: Fight;TALK;Only in;Disabled\r\n"
      "camp;quests;0,80;20 %;;FALSCH\r\ncafé;;0;1,250;town;WAHR\r\n";
  std::string utf16 = "\xff\xfe";
  for (const char byte : absl::StrReplaceAll(clean, {{"é", "\xe9"}, {",", "\t"}})) {
    utf16 += {byte, '\0'};
  }
  for (const std::string& file : std::vector<std::string>{
           clean, german, utf16, "\ufeff" + clean, "sep=;\n" + german, clean + clean.substr(0, 36),
           "Quests, by id\n,,,,,\n\n" + clean + ",,,,,\n\n",
           absl::StrReplaceAll(clean, {{",", " | "}, {"\n", "\r"}}),
           absl::StrReplaceAll(clean, {{"0.8", "\"0,8\""}, {"camp", "\" camp\u00a0\""}}),
           "disabled,combat,onlyIn,talk,id,pool\nno,8E-1,,.2,camp,quests\nx,,town,125%,café"}) {
    game_.clear_content();
    ExpectGame(kContent, file, kItems);
  }
  const std::string western = absl::StrReplaceAll(clean, {{"é", "\xe9"}});
  ExpectFault(kContent, western, "line 3: the text is not UTF-8; name the file's encoding");
  request_.set_encoding("windows-1252");
  ExpectGame(kContent, western, kItems);
}

TEST_F(CatalogueTest, ACellListsLocationsOrTypesInAnyUsualWay) {
  game_ = GameWith("");
  ExpectGame(kContent,
             "id,Type,never_in\na,\"Talk, combat\",\"p;q|r\r\ns\"\n"
             R"(b,talk,"[""Cave, north"", 7]")",
             R"(content { id: 'a' types { key: 'talk' value: 1 } types { key: 'fight' value: 1 }
                          never_in: ['p', 'q', 'r', 's'] }
                content { id: 'b' types { key: 'talk' value: 1 } never_in: ['Cave, north', '7'] })");
}

TEST_F(CatalogueTest, AnItemKeepsWhatTheFileHasNoColumnFor) {
  ExpectGame(kDistractions, "id,disabled,never_in\nbard,yes,\nrat,,\n",
             absl::StrReplaceAll(kItems, {{"never_in: 'inn' disabled: true", ""},
                                          {"data:", "disabled: true data:"}}));
  game_ = GameWith(kItems);
  ExpectGame(kContent, "id,fight\ncamp,3\ncafé,\n", absl::StrReplaceAll(kItems, {{"0.8", "3"}}));
}

TEST_F(CatalogueTest, UnlistedItemsGoUnlessTheyAreKept) {
  const std::string items = "distractions { id: 'a' type: 'talk' } ";
  game_ = GameWith(items + "distractions { id: 'b' type: 'talk' }");
  request_.set_keep_others(true);
  ExpectGame(
      kDistractions, "id,type\nc,talk\nb,fight\n",
      items + "distractions { id: 'b' type: 'fight' } distractions { id: 'c' type: 'talk' }");
  request_.set_keep_others(false);
  ExpectGame(kDistractions, "id,type\na,talk\n", items);
  ExpectGame(kDistractions, "id,type\n", "");
}

TEST_F(CatalogueTest, ColumnsThatMeanNothingAreNamed) {
  const auto report = Read(kDistractions, ",id,Notes,type,pool,,Date\n0,bard,,talk,,,1 May\n");
  ASSERT_EQ(report.status(), absl::OkStatus());
  EXPECT_EQ(report->item_count(), 1);
  EXPECT_THAT(report->ignored_columns(), ElementsAre("column 1", "Notes", "pool", "Date"));
}

TEST_F(CatalogueTest, AFaultNamesItsLineAndCauseAndChangesNothing) {
  for (const auto& [file, cause] : std::vector<std::pair<std::string, std::string>>{
           {"", "the file has no header and no rows"},
           {"PK\x03\x04", "a workbook or a zip; save the sheet as CSV"},
           {"Title\nname;type\nx;talk", R"(line 2: the header needs the column "id")"},
           {"id,type,Types\n", R"("type" and "Types" mean the same)"},
           {"id,fight,combat\n", R"("fight" and "combat" mean the same)"},
           {"id,type,fight\n", "both \"type\" and columns of weights"},
           {"id,talk,figth\n", R"("figth" is not known; call it "fight")"},
           {"id,talk,disable\n", R"(call it "disabled")"},
           {"id,weight:move\n", R"(line 1: "move" is not one of the game's action types, which)"},
           {"id,type\n\nx,tlak\n", R"(line 3: under "type", "tlak" is not one of)"},
           {"id,type\nx,tlak\n", R"(did you mean "talk"?)"},
           {"id,talk\n,1\n", "line 2: the id is missing"},
           {"id,talk\nx,1\ny,1\nx,2\n", R"(line 4: the id "x" is on line 2 too)"},
           {"id,talk\nCamp,1\n", R"(line 2: the id "Camp" differs from the game's "camp")"},
           {"id,talk\n1.23457E+12,1\n", "a spreadsheet has rounded"},
           {"id,talk\nx,1\nTotal: 1\n", R"(line 3: "Total: 1" needs a weight)"},
           {"id,talk\nx,1\ny,2\nTotal,3\n", "line 4: it looks like a row of totals"},
           {"id,talk,fight,data\nx,0,8,,\n", "line 2: it has 5 cells, and the header has 4"},
           {"id,talk\nx,\"1,250\"\n", "may be a fraction or thousands"},
           {"id;talk\nx;1.250\n", "with a comma before a fraction"},
           {"id,talk\nx,lots\n", R"(under "talk", "lots" is not a number)"},
           {"id,talk\nx,nan\n", "is not a number"},
           {"id,talk\nx,-1\n", "the weight is -1"},
           {"id,disabled\ncamp,maybe\n", "is neither yes nor no"},
           {"id,only_in\ncamp,[boss] room\n", "is not a JSON list"},
           {"id,data\ncamp,'json:{}\n", "has no JSON string"},
           {"id,data\ncamp,\"open\n", "line 2: a quote is never closed"},
           {*CatalogueCsv(game_, kDistractions), "the file lists the game's distractions"}}) {
    ExpectFault(kContent, file, cause);
  }
  ExpectFault(kDistractions, "id,type\nbard,\n", R"(line 2: "bard" needs an action type)");
  request_.set_encoding("klingon");
  ExpectFault(kContent, "id,talk\n", "\"klingon\" is not known");
}

TEST_F(CatalogueTest, ATypeInAnotherCaseIsNotGuessedAmongSeveral) {
  game_.add_action_types("Talk");
  ASSERT_TRUE(Read(kDistractions, "id,type\na,Talk\nb,talk\n").ok());
  EXPECT_EQ(game_.distractions(0).type(), "Talk");
  EXPECT_EQ(game_.distractions(1).type(), "talk");
  ExpectFault(kDistractions, "id,type\na,TALK\n", "is not one of the game's action types");
}

// What a spreadsheet saves after opening `csv`: it quotes only what it must.
std::string SavedAgain(const std::string& csv, std::vector<std::string>& all_cells) {
  std::string saved;
  CsvParser parser(
      ',', 1,
      [&](std::span<const std::string> cells, uint64_t /*line*/) {
        for (const std::string& cell : cells) {
          all_cells.push_back(cell);
          saved += cell.find_first_of(";\"") == std::string::npos
                       ? cell
                       : '"' + absl::StrReplaceAll(cell, {{"\"", "\"\""}}) + '"';
          saved += &cell == &cells.back() ? "\r\n" : ";";
        }
      },
      /*exact=*/true);
  EXPECT_TRUE(parser.Feed(csv).ok() && parser.Finish().ok());
  return saved;
}

TEST_F(CatalogueTest, TextStaysTextInASpreadsheetAndComesBack) {
  const std::vector<std::string> altered = {
      "=1+1",  "+x",     "-x",   "@x",  " x",          "x ",          "x\u00a0",
      "a;=1",  "a\r\nb", "'x",   "007", "1-2",         "1e5",         "3.50",
      "12:30", "Mar-1",  "true", "50%", "2.30002E+16", "123456789012"};
  const std::vector<std::string> kept = {"Total", "1001",  "3d-map",    "id",    "a,b",    "a|b",
                                         "[a]",   "\"q\"", "{\"a\":1}", "地図1", "x.3E+16"};
  game_ = GameWith("");
  game_.clear_type_aliases();
  for (const std::vector<std::string>& texts : {altered, kept}) {
    for (const std::string& text : texts) {
      game_.add_action_types(text);
      v1::Distraction& distraction = *game_.add_distractions();
      distraction.set_id(text);
      distraction.set_type(text);
      distraction.add_only_in(text);
      distraction.add_never_in("inn");
      distraction.add_never_in(text);
      v1::Content& item = *game_.add_content();
      item.set_id(text);
      item.set_pool(text);
      item.set_data(text);
      (*item.mutable_types())[text] = 1.0 / 3;
    }
  }
  ASSERT_EQ(CheckDefinition(game_), absl::OkStatus());
  const v1::Game whole = game_;
  std::vector<std::string> cells;
  for (const v1::CatalogueKind kind : {kDistractions, kContent}) {
    const std::string csv = *CatalogueCsv(whole, kind);
    for (const std::string& file : {csv, SavedAgain(csv, cells)}) {
      kind == kContent ? game_.clear_content() : game_.clear_distractions();
      EXPECT_EQ(Read(kind, file).status(), absl::OkStatus());
      EXPECT_EQ(game_.DebugString(), whole.DebugString());
    }
  }
  EXPECT_THAT(cells, testing::Each(testing::Not(testing::AnyOfArray(altered))));
  EXPECT_THAT(cells, testing::IsSupersetOf(kept));
}

TEST_F(CatalogueTest, AWeightOfZeroIsNoChangeEitherWay) {
  (*game_.mutable_content(1)->mutable_types())["fight"] = 0;
  const std::string before = game_.DebugString();
  ASSERT_TRUE(Read(kContent, *CatalogueCsv(game_, kContent)).ok());
  EXPECT_EQ(game_.DebugString(), before);
}

TEST_F(CatalogueTest, EachLimitHoldsAndOneMoreIsRefused) {
  std::string rows = "id,type\n";
  for (size_t i = 0; i < limits::kDistractions; ++i) absl::StrAppend(&rows, "d", i, ",talk\n");
  ExpectFault(kDistractions, rows + "more,talk\n",
              "line 10002: a catalogue has the limit of 10000");
  rows.resize(kCatalogueBytes, '\n');
  ExpectFault(kDistractions, rows + "\n", "larger than the limit of 3 MB");
  EXPECT_EQ(Read(kDistractions, rows)->item_count(), limits::kDistractions);

  const std::string data(limits::kDataBytes, 'x');
  ExpectFault(kContent, StrCat("id,data\ncamp,x", data), "longer than the limit of 4096 bytes");
  EXPECT_TRUE(Read(kContent, StrCat("id,data\ncamp,", data)).ok());

  std::string header = "id,talk";
  for (int i = 2; i < 256; ++i) absl::StrAppend(&header, ",note", i);
  ExpectFault(kContent, header + ",more", "the limit of 256 columns");
  EXPECT_TRUE(Read(kContent, header).ok());

  for (int i = 0; i < 750; ++i) game_.mutable_distractions(i)->set_data(data);
  EXPECT_TRUE(absl::IsFailedPrecondition(CatalogueCsv(game_, kDistractions).status()));
}

}  // namespace
}  // namespace playvane
