using System;
using System.Collections.Generic;
using UnityEngine;

namespace Vatforge
{
    /// <summary>Plays the table of `vatforge scatter --csv` around this object, with a crowd for each variant.</summary>
    public sealed class VatField : MonoBehaviour
    {
        [Serializable]
        public struct Variant
        {
            [Tooltip("As in the plan. Empty means the package's name.")]
            public string name;
            public VatPackage package;
        }

        public TextAsset table;
        public Variant[] variants = Array.Empty<Variant>();
        [Tooltip("Instances are culled, and change their LOD, in cubes with sides of this many metres.")]
        [Min(0.01f)] public float cellSize = 16;

        readonly Dictionary<string, VatCrowd> crowds = new Dictionary<string, VatCrowd>();

        /// <summary>Each variant's crowd, by its name, once the field has been loaded.</summary>
        public IReadOnlyDictionary<string, VatCrowd> Crowds => crowds;

        /// <summary>Makes the crowds, in place of any earlier ones. Start calls it.</summary>
        public void Load()
        {
            Dictionary<string, List<VatFieldTable.Row>> rows = VatFieldTable.Read(table.text);
            OnDestroy();
            foreach ((string variant, List<VatFieldTable.Row> instances) in rows)
            {
                crowds[variant] = MakeCrowd(PackageOf(variant), instances);
            }
        }

        void Start()
        {
            if (table && crowds.Count == 0)
            {
                Load();
            }
        }

        void OnDestroy()
        {
            foreach (VatCrowd crowd in crowds.Values)
            {
                Destroy(crowd);
            }
            crowds.Clear();
        }

        VatPackage PackageOf(string variant)
        {
            bool Matches(Variant each) => each.package && variant == (string.IsNullOrEmpty(each.name) ? each.package.name : each.name);
            VatPackage package = Array.Find(variants, Matches).package;
            return package ? package : throw new InvalidOperationException(
                $"{table.name} has the variant '{variant}'. Add it, with its package, to the Variants of {name}.");
        }

        VatCrowd MakeCrowd(VatPackage package, List<VatFieldTable.Row> rows)
        {
            if (rows.Exists(row => row.clip >= package.clips.Length))
            {
                throw new InvalidOperationException($"{table.name} plays a clip that {package.name} lacks. Scatter again.");
            }
            var crowd = gameObject.AddComponent<VatCrowd>();
            (crowd.package, crowd.count, crowd.cellSize) = (package, rows.Count, cellSize);
            Matrix4x4 toWorld = transform.localToWorldMatrix;
            for (int index = 0; index < rows.Count; index++)
            {
                VatFieldTable.Row row = rows[index];
                crowd.Place(index, toWorld * row.placement);
                crowd.Play(index, row.clip, row.speed, row.position);
                crowd.SetMask(index, row.parts);
                crowd.SetTint(index, row.tint);
            }
            return crowd;
        }
    }
}
