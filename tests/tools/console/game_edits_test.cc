// `game export`, `game import` and `game delete`.
#include <fstream>
#include <future>
#include <iterator>

#include "tests/tools/console/console_rig.h"

namespace playvane {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

TEST_F(ConsoleTest, ACatalogueGoesToAFileAndBackUnchanged) {
  Define("g", "content { id: 'café' types { key: 'talk' value: 0.1 } data: '=A1' }");
  const std::string path = files_.Write("sheet.csv", "an earlier export");
  for (const char* kind : {"distractions", "content"}) {
    EXPECT_THAT(Out({"game", "export", kind, "--out", path}), HasSubstr("at revision 1,"));
    std::ifstream file(path);
    EXPECT_EQ(std::string(std::istreambuf_iterator<char>(file), {}), Out({"game", "export", kind}));
    EXPECT_THAT(Out({"game", "import", kind, path}), HasSubstr("is at revision 1."));
  }
  EXPECT_THAT(Out({"game", "export", "distractions"}), StartsWith("id,"));
  EXPECT_THAT(Out({"game", "export", "content"}), StartsWith("\ufeffid,"));
}

TEST_F(ConsoleTest, AnImportHasADryRunAndIsStored) {
  Define("g", "rollout { holdout: 0.25 }");
  const std::string before = Out({"game", "show"});
  const std::string sheet = files_.Write("sheet.csv", "ID;Type;Notes\nbook;Read;\nmap;read;new\n");
  const ProcessResult dry = Try({"game", "import", "distractions", sheet, "--dry-run"});
  EXPECT_THAT(dry.out, AllOf(HasSubstr("The file lists 2 items."), HasSubstr("distractions[map]"),
                             HasSubstr("! distractions[bard]: It is no longer placed"),
                             HasSubstr("Nothing was stored.")));
  EXPECT_THAT(dry.err, HasSubstr("ignored: \"Notes\""));
  EXPECT_THAT(Try({"game", "import", "distractions", sheet, "--expect-revision", "2"}).err,
              HasSubstr("the game is at revision 1, and revision 2 was expected"));
  EXPECT_EQ(Out({"game", "show"}), before);

  Out({"game", "import", "distractions", sheet, "--keep-others", "--expect-revision", "1"});
  EXPECT_THAT(Out({"game", "show"}), AllOf(HasSubstr("bard"), HasSubstr("map")));
  EXPECT_THAT(Out({"game", "import", "distractions", sheet}), HasSubstr("revision 3."));
  Checkpoint();
  EXPECT_THAT(Out({"game", "show"}),
              AllOf(Not(HasSubstr("bard")), HasSubstr("map"), HasSubstr("holdout: 0.25")));
}

TEST_F(ConsoleTest, AnImportsErrorNamesTheFileAndTheFlag) {
  Define("g");
  const std::string sheet = files_.Write("sheet.csv", "id,type\ncaf\xe9,talk\n");
  EXPECT_THAT(Try({"game", "import", "content", sheet}).err,
              AllOf(HasSubstr(sheet + ": line 2: "), HasSubstr("--encoding windows-1252")));
  EXPECT_THAT(Out({"game", "import", "content", sheet, "--encoding", "windows-1252"}),
              HasSubstr("content[café]"));
  EXPECT_THAT(Try({"game", "import", "content", sheet + "x"}).err, HasSubstr("No such file"));
  EXPECT_THAT(
      Try({"game", "import", "content", files_.Write("big", std::string(5'000'000, '\n'))}).err,
      HasSubstr("the limit of 3 MB"));
  EXPECT_THAT(Try({"game", "export", "distraction"}).err, HasSubstr("mean \"distractions\"?"));
}

TEST_F(ConsoleTest, ImportsCannotGrowADefinitionPastWhatCanBePut) {
  Define("g");
  const auto add = [&](const char* prefix) {
    std::string sheet = "id,type,data\n";
    for (int i = 0; i < 600; ++i) {
      absl::StrAppend(&sheet, prefix, i, ",talk,", std::string(4000, 'x'), "\n");
    }
    return Try({"game", "import", "content", files_.Write("sheet", sheet), "--keep-others"});
  };
  EXPECT_EQ(add("a").exit_code, 0);
  EXPECT_THAT(add("b").err, HasSubstr("would be over the limit of 4 MiB"));
}

TEST_F(ConsoleTest, ImportsAtOnceLoseNoneOfEachOthersItems) {
  Define("g");
  std::vector<std::future<absl::Status>> imports;
  imports.reserve(8);
  for (int i = 0; i < 8; ++i) {
    imports.push_back(std::async(std::launch::async, [this, i] {
      v1::ImportCatalogueRequest request;
      request.set_game("g");
      request.set_kind(v1::CATALOGUE_KIND_DISTRACTIONS);
      request.set_keep_others(true);
      request.set_file(absl::StrCat("id,type\nnew-", i, ",talk\n"));
      v1::ImportCatalogueResponse response;
      return OpsCaller(server_.grpc_address(), kConsolePatience)
          .Call("ImportCatalogue", request, response);
    }));
  }
  for (auto& each : imports) EXPECT_EQ(each.get(), absl::OkStatus());
  EXPECT_EQ(std::ranges::count(Out({"game", "export", "distractions"}), '\n'), 1 + 2 + 8);
}

TEST_F(ConsoleTest, AGameIsDeletedOnlyByNameAndWithYes) {
  Define("g");
  Play("p");
  EXPECT_THAT(Try({"game", "delete", "--yes"}).err, HasSubstr("is required"));
  EXPECT_THAT(Try({"game", "delete", "", "--yes"}).err, HasSubstr("it is empty"));
  const ProcessResult unsure = Try({"game", "delete", "g"});
  EXPECT_EQ(unsure.exit_code, 1);
  EXPECT_THAT(unsure.err, HasSubstr(R"(add --yes to delete "g", with 1 player and 2 sessions)"));
  EXPECT_THAT(Out({"player", "p"}), HasSubstr("Player p"));

  Define("town");
  EXPECT_THAT(Try({"game", "delete", "twon", "--yes"}).err, HasSubstr("Did you mean \"town\"?"));
  EXPECT_THAT(Out({"game", "delete", "g", "--yes"}), StartsWith(R"(Deleted "g", with 1 player)"));
  EXPECT_THAT(Try({"game", "show", "g"}).err, HasSubstr("there is no game \"g\""));
  EXPECT_EQ(Out({"game", "show"}), Out({"game", "show", "town"}));

  Define("g");
  Checkpoint();
  EXPECT_EQ(Out({"players", "--game", "g"}), "Players: none\n");
}

}  // namespace
}  // namespace playvane
