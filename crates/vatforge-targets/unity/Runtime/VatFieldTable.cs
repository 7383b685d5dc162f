using System;
using System.Collections.Generic;
using System.Globalization;
using System.Text;
using UnityEngine;

namespace Vatforge
{
    /// <summary>Reads the CSV of `vatforge scatter` into Unity's axes.</summary>
    static class VatFieldTable
    {
        const string Header = "Name,Variant,CellColumn,CellRow,X,Y,Z,QX,QY,QZ,QW,Scale,Clip,ClipIndex,Position,Speed";
        const string LookHeader = Header + ",Parts,MaskX,MaskY,MaskZ,MaskW,Tint";

        public struct Row
        {
            public Matrix4x4 placement;
            public int clip;
            public float position;
            public float speed;
            public Vector4 parts;
            public Color tint;
        }

        /// <summary>The instances of each variant, by its name.</summary>
        public static Dictionary<string, List<Row>> Read(string text)
        {
            if (!text.StartsWith(Header, StringComparison.Ordinal))
            {
                throw new FormatException("This is not the table that `vatforge scatter --csv` writes.");
            }
            bool hasLooks = text.StartsWith(LookHeader, StringComparison.Ordinal);
            var variants = new Dictionary<string, List<Row>>();
            var cells = new List<string>();
            int at = NextRow(text, 0, cells), width = cells.Count;
            for (int line = 2; at < text.Length; line++)
            {
                at = NextRow(text, at, cells);
                if (cells.Count != width)
                {
                    throw new FormatException($"Row {line} of the table has {cells.Count} columns, not {width}. Scatter again.");
                }
                string variant = WithoutGuard(cells[1]);
                if (!variants.TryGetValue(variant, out List<Row> rows))
                {
                    variants[variant] = rows = new List<Row>();
                }
                rows.Add(ToRow(cells, hasLooks));
            }
            return variants;
        }

        static Row ToRow(List<string> cells, bool hasLooks)
        {
            float At(int column) => float.Parse(cells[column], CultureInfo.InvariantCulture);
            float Channel(int index) => Convert.ToInt32(cells[21].Substring(1 + 2 * index, 2), 16) / 255f;
            var rotation = new Quaternion(At(7), -At(8), -At(9), At(10));
            return new Row
            {
                placement = Matrix4x4.TRS(new Vector3(-At(4), At(5), At(6)), rotation.normalized, Vector3.one * At(11)),
                clip = (int)At(13),
                position = At(14),
                speed = At(15),
                parts = hasLooks ? new Vector4(At(17), At(18), At(19), At(20)) : VatPackage.AllParts,
                tint = hasLooks ? new Color(Channel(0), Channel(1), Channel(2)) : Color.white,
            };
        }

        // The table has an apostrophe before each name that a spreadsheet would run.
        static string WithoutGuard(string name)
        {
            string rest = name.StartsWith('\'') ? name.Substring(1) : "";
            bool isFormula = rest.TrimStart().IndexOfAny(new[] { '=', '+', '-', '@' }) == 0;
            return isFormula || rest.StartsWith('\t') || rest.StartsWith('\r') ? rest : name;
        }

        static int NextRow(string text, int at, List<string> cells)
        {
            cells.Clear();
            var cell = new StringBuilder();
            for (bool quoted = false; at < text.Length && (quoted || text[at] != '\n'); at++)
            {
                if (text[at] == '"')
                {
                    // Two quotes in a row close and open the text again, and stand for one.
                    quoted = !quoted;
                    cell.Append('"', quoted && at > 0 && text[at - 1] == '"' ? 1 : 0);
                }
                else if (!quoted && text[at] == ',')
                {
                    cells.Add(cell.ToString());
                    cell.Clear();
                }
                else if (quoted || text[at] != '\r')
                {
                    cell.Append(text[at]);
                }
            }
            cells.Add(cell.ToString());
            return at + 1;
        }
    }
}
