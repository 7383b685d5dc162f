using System;
using System.Collections.Generic;
using UnityEngine;

namespace Vatforge
{
    /// <summary>Sorts a crowd's instances into cubes, which Unity culls one by one for each camera and light.</summary>
    sealed class VatCells
    {
        public sealed class Cell
        {
            public (int x, int y, int z, bool mirrored) key;
            public readonly List<int> members = new List<int>();
            /// <summary>Where its members start in <see cref="Order"/>.</summary>
            public int first;
            // These two only grow while the cell has members, and its sides limit how far.
            public Bounds bounds;
            public float largestScale;
        }

        readonly Dictionary<(int, int, int, bool), Cell> cells = new Dictionary<(int, int, int, bool), Cell>();
        readonly (Cell cell, int slot)[] homes;
        readonly Bounds model;
        readonly float side;
        bool isOrdered;

        public VatCells(int count, Bounds model, float side)
        {
            (this.model, this.side) = (model, side);
            homes = new (Cell, int)[count];
            Order = new int[count];
        }

        /// <summary>The instances that are shown, cell by cell.</summary>
        public int[] Order { get; }

        public Dictionary<(int, int, int, bool), Cell>.ValueCollection All => cells.Values;

        public void Put(int index, in Matrix4x4 toWorld)
        {
            Vector3 place = toWorld.GetPosition() / side;
            var key = (Mathf.FloorToInt(place.x), Mathf.FloorToInt(place.y + 0.5f), Mathf.FloorToInt(place.z), toWorld.determinant < 0);
            (Bounds bounds, float scale) = Measure(toWorld);
            Cell cell = homes[index].cell;
            if (cell == null || !cell.key.Equals(key))
            {
                Remove(index);
                if (!cells.TryGetValue(key, out cell))
                {
                    cells[key] = cell = new Cell { key = key, bounds = bounds };
                }
                homes[index] = (cell, cell.members.Count);
                cell.members.Add(index);
                isOrdered = false;
            }
            cell.bounds.Encapsulate(bounds);
            cell.largestScale = Math.Max(cell.largestScale, scale);
        }

        public void Remove(int index)
        {
            (Cell cell, int slot) = homes[index];
            if (cell == null)
            {
                return;
            }
            int last = cell.members[cell.members.Count - 1];
            cell.members[slot] = last;
            cell.members.RemoveAt(cell.members.Count - 1);
            homes[last].slot = slot;
            homes[index] = default;
            isOrdered = false;
            if (cell.members.Count == 0)
            {
                cells.Remove(cell.key);
            }
        }

        /// <summary>Brings <see cref="Order"/> up to date, and says whether it has changed.</summary>
        public bool Reorder()
        {
            if (isOrdered)
            {
                return false;
            }
            int first = 0;
            foreach (Cell cell in All)
            {
                cell.first = first;
                cell.members.CopyTo(Order, first);
                first += cell.members.Count;
            }
            isOrdered = true;
            return true;
        }

        (Bounds, float) Measure(in Matrix4x4 toWorld)
        {
            Vector3 extents = Vector3.zero;
            float scale = 0;
            for (int axis = 0; axis < 3; axis++)
            {
                Vector3 column = toWorld.GetColumn(axis);
                extents += Vector3.Max(column, -column) * model.extents[axis];
                scale = Math.Max(scale, column.magnitude);
            }
            return (new Bounds(toWorld.MultiplyPoint3x4(model.center), extents * 2), scale);
        }
    }
}
