#include <archive.h>
#include <archive_entry.h>

#include <random>

#include "absl/strings/str_replace.h"
#include "base/text/csv_parser.h"
#include "client/logs/log_values.h"
#include "gmock/gmock.h"
#include "tests/client/logs/log_text.h"

namespace playvane {
namespace {

using testing::HasSubstr;

using Entries = std::vector<std::pair<std::string, std::string>>;

std::string Packed(int format, int filter, const Entries& entries) {
  std::string bytes(size_t{1} << 20, '\0');
  size_t used = 0;
  archive* writer = archive_write_new();
  archive_write_set_format(writer, format);
  archive_write_add_filter(writer, filter);
  archive_write_set_bytes_in_last_block(writer, 1);
  archive_write_open_memory(writer, bytes.data(), bytes.size(), &used);
  for (const auto& [path, text] : entries) {
    archive_entry* entry = archive_entry_new();
    archive_entry_set_pathname(entry, path.c_str());
    archive_entry_set_filetype(entry, AE_IFREG);
    archive_entry_set_size(entry, static_cast<la_int64_t>(text.size()));
    archive_write_header(writer, entry);
    archive_write_data(writer, text.data(), text.size());
    archive_entry_free(entry);
  }
  archive_write_free(writer);
  return bytes.substr(0, used);
}

std::string Compressed(int filter, const std::string& text) {
  return Packed(ARCHIVE_FORMAT_RAW, filter, {{"log", text}});
}

std::string Zipped(const Entries& entries) {
  return Packed(ARCHIVE_FORMAT_ZIP, ARCHIVE_FILTER_NONE, entries);
}

TEST(PackedLogTest, ReadsEveryMemberOrNone) {
  for (const int filter :
       {ARCHIVE_FILTER_GZIP, ARCHIVE_FILTER_XZ, ARCHIVE_FILTER_ZSTD, ARCHIVE_FILTER_BZIP2}) {
    SCOPED_TRACE(filter);
    const std::string first = Compressed(filter, "user,event\np,a\n");
    const std::string second = Compressed(filter, "p,b\n");
    EXPECT_EQ(Reading(first + second), "p//a p//b");
    EXPECT_FALSE(ReadLogText(first + "x" + second.substr(1)).ok());
    for (size_t size = 1; size < second.size(); ++size) {
      EXPECT_FALSE(ReadLogText(first + second.substr(0, size)).ok()) << size;
    }
  }
}

TEST(PackedLogTest, AnArchivesLogsAreReadAsOne) {
  const Entries entries = {
      {"__MACOSX/._a.csv", "\x05\x16"},
      {"a.csv", "user,seq,event\np,2,b\n"},
      {"README.txt", "About"},
      {"empty.json.gz", Compressed(ARCHIVE_FILTER_GZIP, "")},
      {"b.json.gz", Compressed(ARCHIVE_FILTER_GZIP, R"({"user":"p","seq":1,"event":"a"})")}};
  const std::string zip = Zipped(entries);
  EXPECT_EQ(Reading(zip), "p//a p//b");
  EXPECT_THAT(ReadLogText(zip)->notes, testing::Contains(HasSubstr("README.txt")));
  EXPECT_EQ(Reading(Packed(ARCHIVE_FORMAT_TAR_USTAR, ARCHIVE_FILTER_GZIP, entries)), "p//a p//b");
  for (size_t size = 4; size < zip.size(); size += 7) {
    EXPECT_THAT(Reading(zip.substr(0, size)), HasSubstr("cut short or damaged")) << size;
  }
}

TEST(PackedLogTest, NamesWhatItDoesNotRead) {
  EXPECT_THAT(Reading("PAR1\x15"), HasSubstr("duckdb -c"));
  EXPECT_THAT(Reading(Zipped({{"xl/workbook.xml", "<a/>"}})), HasSubstr("ssconvert log.xlsx"));
}

TEST(LogEncodingTest, AMarkOrTheFlagSaysHowTextIsEncoded) {
  std::string text = "user,event\np,caf\xe9\n";
  EXPECT_THAT(Reading(text), HasSubstr("--encoding"));
  std::istringstream input(text);
  EXPECT_EQ(Summary(ReadActionLog(input, {.encoding = "cp1252"})), "p//café");
  std::string wide = "\xff\xfe";
  for (const char c : text) wide += {c, '\0'};
  EXPECT_EQ(Reading(wide), "p//café");
  EXPECT_FALSE(ReadLogText(wide + "p").ok());

  text = "user,event\n";
  for (int i = 0; i < 90'000; ++i) text += "p,戦闘\n";
  EXPECT_EQ(ReadLogText(text)->rows, 90'000);
}

TEST(JsonLayoutTest, RowsAreFoundHoweverTheyAreLaidOut) {
  for (const char* layout :
       {"[A,B]", "[\n A,\n B\n]\n", "AB", "A,\nB,\n", "[A]\n[B]\n", R"({"rows":[A,B],"more":"]"})",
        R"({"columns":[{"name":"x"}],"data":{"rows":[A,B]}})", "{\"rows\":[A]}\n{\"rows\":[B]}\n",
        R"({"monday":[A],"tuesday":[B]})", R"([{"rows":[A]},{"rows":[B]}])"}) {
    for (const char* gap : {"", "\n  "}) {
      const auto row = [&](const char* event) {
        return absl::StrCat("{", gap, R"("user":"p","items":[{"n":"\"}"}],"event":")", event,
                            "\"}");
      };
      const std::string text = absl::StrReplaceAll(layout, {{"A", row("a")}, {"B", row("b")}});
      EXPECT_EQ(Reading(text), "p//a p//b") << text;
    }
  }
}

TEST(CsvQuotesTest, AQuoteIsTextUnlessItEnclosesTheCell) {
  EXPECT_EQ(Reading("user,event\np,12\" blade\np,\"Big\" sword\np,\"a,b\"\n"),
            "p//12\" blade p//\"Big\" sword p//a,b");
  EXPECT_EQ(Reading("user\tevent\tdata\np\ta\t{\"x\": \"y\"}\n"), "p//a");
  EXPECT_THAT(Reading("user,event\np,a\np," + std::string(257, 'x')), HasSubstr("line 3: the act"));
}

TEST(CsvQuotesTest, RecordsDoNotDependOnWhereBlocksEnd) {
  std::mt19937 random(7);
  for (int trial = 0; trial < 3000; ++trial) {
    std::string text;
    for (int i = 0; i < 12; ++i) text += "ab,,\"\" \r\n"[random() % 9];
    const auto read = [&](size_t block) {
      std::string seen;
      CsvParser parser(',', 1, [&](std::span<const std::string> cells, uint64_t line) {
        absl::StrAppend(&seen, line, ":", absl::StrJoin(cells, "|"), ";");
      });
      absl::Status status;
      for (size_t at = 0; at < text.size() && status.ok(); at += block) {
        status = parser.Feed(text.substr(at, block));
      }
      return seen + (status.ok() ? parser.Finish() : status).ToString();
    };
    ASSERT_EQ(read(1), read(text.size())) << text;
  }
}

TEST(TimeSpellingsTest, AllMeanOneMoment) {
  for (const char* text :
       {"638423211000000000", "/Date(1706724300000+0100)/", "2024-01-31T19:05:00.0000000+01:00",
        "1/31/2024 6:05:00\u202fPM", "1/31/2024 7:05:00 PM +01:00", "1/31/24 18:05",
        "2024.01.31-18.05.00", "[2024.01.31-18.05.00:000]", "20240131T180500Z", "20240131180500",
        "2024-01-31 19:05:00 +0100 CET m=+0.001", "Wed Jan 31 10:05:00 PST 2024",
        "Wednesday, January 31, 2024 6:05:00 PM", "1706724300000000000", "1,706,724,300",
        "Wed Jan 31 2024 19:05:00 GMT+0100 (Central European Standard Time)"}) {
    EXPECT_EQ(ParseLogTime(text).value_or(LogTime{}).micros, 1706724300000000) << text;
  }
  EXPECT_FALSE(ParseLogTime("1.70672E+12"));
}

TEST(TimeSpellingsTest, TheColumnSettlesSerialsAndMidnights) {
  const std::string head = "user;event;time\n";
  EXPECT_EQ(ReadLogText(head + "p;a;45322,75\n")->players[0].actions[0].time, 1706724000000000);
  EXPECT_FALSE(ReadLogText(head + "p;a;45322.75\np;b;3.5\n")->has_dates);
  EXPECT_EQ(Reading(head + "p;a;23:59:58\np;b;00:00:03\n"), "p//a p//b");
  EXPECT_EQ(Reading(head + "p;b;00:00:03\np;a;23:59:58\n"), "p//a p//b");
  EXPECT_THAT(Reading(head + "p;a;18:00\np;b;18:05\np;c;09:00\np;d;09:05\n"),
              HasSubstr("line 4: the time has no date"));
}

}  // namespace
}  // namespace playvane
