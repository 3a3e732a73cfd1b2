// As much of Protobuf's wire format as the SDK needs, with no library and no exceptions. See
// https://protobuf.dev/programming-guides/encoding. Not part of the public API.
//
// The writer and the reader have the same Field calls, so one function can describe a message to
// both.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace playvane::sdk {

enum class WireType : uint8_t { kVarint = 0, kFixed64 = 1, kBytes = 2, kFixed32 = 5 };

// The fields of a map's entry.
inline constexpr uint32_t kMapKeyField = 1;
inline constexpr uint32_t kMapValueField = 2;

// Appends to a string. Field leaves out an empty or zero value, as proto3 does.
class ProtoWriter {
 public:
  explicit ProtoWriter(std::string& out) : out_(out) {}

  void Field(uint32_t field, uint64_t number) {
    if (number != 0) Number(field, number);
  }
  void Field(uint32_t field, uint32_t number) { Field(field, uint64_t{number}); }
  void Field(uint32_t field, bool flag) { Field(field, uint64_t{flag ? 1U : 0U}); }
  void Field(uint32_t field, double value);
  void Field(uint32_t field, const std::string& text) {
    if (!text.empty()) Bytes(field, text);
  }
  void Field(uint32_t field, const std::vector<std::string>& texts) {
    for (const std::string& text : texts) Bytes(field, text);
  }
  template <typename Integer>
  void Field(uint32_t field, const std::optional<Integer>& number) {
    if (number) Number(field, static_cast<uint64_t>(*number));
  }
  template <typename Value>
  void Field(uint32_t field, const std::map<std::string, Value>& map) {
    for (const auto& entry : map) {
      Message(field, [&] {
        Field(kMapKeyField, entry.first);
        Field(kMapValueField, entry.second);
      });
    }
  }

  // These three always write the field.
  void Number(uint32_t field, uint64_t number) {
    Key(field, WireType::kVarint);
    Varint(number);
  }
  void Bytes(uint32_t field, std::string_view bytes) {
    Key(field, WireType::kBytes);
    Varint(bytes.size());
    out_.append(bytes);
  }
  // The message holds whatever `write` gives to this writer.
  template <typename Write>
  void Message(uint32_t field, const Write& write) {
    const size_t start = Open(field);
    write();
    Close(start);
  }

  // As Message, where the fields are not written in one place. Close takes what Open gave.
  size_t Open(uint32_t field) {
    Key(field, WireType::kBytes);
    out_.push_back(0);
    return out_.size();
  }
  void Close(size_t start);

 private:
  void Key(uint32_t field, WireType type) { Varint(field << 3 | static_cast<uint32_t>(type)); }
  void Varint(uint64_t number) {
    for (; number >= 0x80; number >>= 7) out_.push_back(static_cast<char>(number | 0x80));
    out_.push_back(static_cast<char>(number));
  }

  std::string& out_;
};

// Reads any bytes safely, a field at a time. Field stores the current field if it has that number,
// so fields that nobody asks for are passed over.
//
//   while (in.Next()) in.Field(kName, name);
class ProtoReader {
 public:
  // Clears `ok`, and reads no further, if the message or one inside it is cut short, has text that
  // is not UTF-8, or has a field of another type than was asked for. Both must outlive the reader.
  ProtoReader(std::string_view bytes, bool& ok) : rest_(bytes), ok_(ok) {}

  bool Next();
  bool At(uint32_t field) const { return field_ == field; }
  // The current field's contents.
  std::string_view Bytes();
  ProtoReader Message() { return {Bytes(), ok_}; }

  void Field(uint32_t field, uint64_t& number) {
    if (At(field)) number = Number(WireType::kVarint);
  }
  void Field(uint32_t field, uint32_t& number) {
    if (At(field)) number = static_cast<uint32_t>(Number(WireType::kVarint));
  }
  void Field(uint32_t field, bool& flag) {
    if (At(field)) flag = Number(WireType::kVarint) != 0;
  }
  void Field(uint32_t field, double& value);
  void Field(uint32_t field, std::string& text) {
    if (At(field)) text = Text();
  }
  void Field(uint32_t field, std::vector<std::string>& texts) {
    if (At(field)) texts.emplace_back(Text());
  }
  template <typename Integer>
  void Field(uint32_t field, std::optional<Integer>& number) {
    if (At(field)) number = static_cast<Integer>(Number(WireType::kVarint));
  }
  template <typename Value>
  void Field(uint32_t field, std::map<std::string, Value>& map) {
    if (!At(field)) return;
    std::string key;
    Value value{};
    for (ProtoReader entry = Message(); entry.Next();) {
      entry.Field(kMapKeyField, key);
      entry.Field(kMapValueField, value);
    }
    map[key] = value;
  }
  // For an enum with the API's numbers. A value past `last` is newer than this SDK, and reads as 0.
  template <typename Enum>
  void Field(uint32_t field, Enum& value, Enum last) {
    if (!At(field)) return;
    const uint64_t number = Number(WireType::kVarint);
    value = static_cast<Enum>(number <= static_cast<uint64_t>(last) ? number : 0);
  }

 private:
  uint64_t Number(WireType type);
  std::string_view Text();
  uint64_t TakeVarint();
  std::string_view Take(uint64_t size);

  std::string_view rest_;
  bool& ok_;
  uint32_t field_ = 0;
  WireType type_ = WireType::kVarint;
  // The current field's value is in one of these.
  uint64_t number_ = 0;
  std::string_view bytes_;
};

}  // namespace playvane::sdk
