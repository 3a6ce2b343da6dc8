using System;
using System.Collections;
using System.Collections.Generic;
using System.Globalization;
using System.Text;
using System.Text.RegularExpressions;

namespace Camstudy
{
    /// <summary>A JSON object. Numbers are doubles, and arrays are lists of objects.</summary>
    /// <remarks>Unity has no general JSON library of its own, so this has a small one.</remarks>
    public class Json : Dictionary<string, object>
    {
        static readonly Regex Token = new Regex(@"""[^""\\]*(?:\\.[^""\\]*)*""|[{}\[\]]|[^\s{}\[\],:""]+");

        /// <summary>A value, or null if the key is missing.</summary>
        public object Get(string key) { return ContainsKey(key) ? this[key] : null; }
        public string Text(string key) { return Get(key) as string; }
        public double? Number(string key) { return Get(key) as double?; }
        public bool Flag(string key) { return true.Equals(Get(key)); }
        public Json Object(string key) { return Get(key) as Json; }
        public List<object> List(string key) { return Get(key) as List<object>; }

        /// <summary>Reads one line that camstudy sent.</summary>
        public static Json Parse(string line)
        {
            Match token = Token.Match(line);
            return (Json)Read(ref token);
        }

        static object Read(ref Match token)
        {
            if (!token.Success) throw new FormatException("The JSON ends too soon.");
            string text = token.Value;
            token = token.NextMatch();
            if (text == "{" || text == "[")
            {
                var items = new List<object>();
                while (token.Value != "}" && token.Value != "]") items.Add(Read(ref token));
                token = token.NextMatch();
                if (text == "[") return items;
                var made = new Json();
                for (int i = 0; i < items.Count; i += 2) made[(string)items[i]] = items[i + 1];
                return made;
            }
            if (text[0] == '"') return Regex.Unescape(text.Substring(1, text.Length - 2));
            if (text == "null") return null;
            if (text == "true" || text == "false") return text == "true";
            return double.Parse(text, CultureInfo.InvariantCulture);
        }

        public override string ToString() { return Write(this); }

        static string Write(object value)
        {
            if (value == null) return "null";
            if (value is bool) return (bool)value ? "true" : "false";
            if (value is string) return Quoted((string)value);
            var parts = new List<string>();
            if (value is IDictionary)
            {
                foreach (DictionaryEntry entry in (IDictionary)value)
                    parts.Add(Quoted((string)entry.Key) + ":" + Write(entry.Value));
                return "{" + string.Join(",", parts) + "}";
            }
            if (value is IEnumerable)
            {
                foreach (object item in (IEnumerable)value) parts.Add(Write(item));
                return "[" + string.Join(",", parts) + "]";
            }
            double number = Convert.ToDouble(value, CultureInfo.InvariantCulture);
            bool finite = !double.IsNaN(number) && !double.IsInfinity(number);
            return finite ? number.ToString("R", CultureInfo.InvariantCulture) : "null";
        }

        static string Quoted(string text)
        {
            var made = new StringBuilder("\"");
            foreach (char c in text)
            {
                if (c < ' ' || c > '~' || c == '"' || c == '\\') made.AppendFormat("\\u{0:x4}", (int)c);
                else made.Append(c);
            }
            return made.Append('"').ToString();
        }
    }
}
