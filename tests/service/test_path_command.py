"""`plyward path`, and the files that it reads."""

import json
import subprocess

import pytest

from plyward import InvalidRequestError
from plyward.files import graphs, maps
from plyward.files.text import TextFile
from tests.harness import PLYWARD


@pytest.mark.parametrize(
    "text",
    [
        "u,v,1.5\nv,Köln,2\n",
        "u v 1.5\nv Köln 2\n",
        "Roads of 2026\n\nFrom;To;Distance (km)\nu;v;1,5\n;;\nv;Köln;2\n",
        "note,weight,target,source\nx,1.5,v,u\ny,2,Köln,v",
        "city a,city b,km\nu,v,1.5\nv,Köln,2\n",
    ],
)
def test_an_edge_list_as_people_save_it(text):
    assert graphs.read_edges(TextFile("", text)) == [("u", "v", 1.5), ("v", "Köln", 2)]


@pytest.mark.parametrize(
    ("read", "text", "message"),
    [
        (graphs.read_edges, "a,b,1\nb,c,-2", "line 2: the edge from 'b' to 'c' has a negative"),
        (graphs.read_edges, "a,b,1\nb,c", "line 2: column 3 is empty"),
        (graphs.read_edges, "from,to,toll,km\na,b,1,2", "give the weights' column"),
        (graphs.read_edges, "source,weight\na,1", "the source and the target"),
        (graphs.read_places, "x,y\n1,2", "a column for the nodes' names"),
        (maps.read_map, "...\n..\n...", "line 2: has 2 cells"),
        (maps.read_map, "height 3\nmap\n..\n..", "has 2 rows, but its height is 3"),
        (maps.read_scenario, "1,2,3,4\n1,2,3,x", "line 2"),
    ],
)
def test_a_faulty_file_names_its_line(read, text, message):
    with pytest.raises(InvalidRequestError, match=message):
        read(TextFile("file", text))


@pytest.mark.parametrize("head", ["", "My map\n\nTYPE Octile\nHeight 2\nWIDTH 3\nMap\n\n"])
def test_a_map_as_people_save_it(head):
    assert maps.read_map(TextFile("", f"{head}.@.  \n\n...\n\n")) == ([".@.", "..."], bool(head))


def test_the_command_solves_each_kind_of_space(server, tmp_path):
    def run(*options):
        command = [*PLYWARD, "path", f"--server={server.address}", *options]
        return subprocess.run(command, capture_output=True, text=True, cwd=tmp_path)

    (tmp_path / "map").write_text("type octile\nmap\n...@.\n...@.\n")
    (tmp_path / "ends").write_text("version 1\n0\tmap\t5\t2\t0\t0\t1\t1\t1.41421\n")
    (tmp_path / "edges").write_text("a,b,3\nb,c,5\n")
    (tmp_path / "nodes").write_text("name,x,y\na,0,0\nb,3,0\nc,3,4\n")
    drawn = run("--map=map", "--start=0,0", "--goal=2,0", "--plot=path.png")
    assert "Cost 2 (optimal)\n  0,0 > 1,0 > 2,0" in drawn.stdout
    assert (tmp_path / "path.png").read_bytes().startswith(b"\x89PNG")
    walled = run("--map=map", "--start=0,0", "--goal=4,0")
    assert (walled.returncode, walled.stdout.splitlines()[0]) == (3, "There is no path.")
    assert "1 have the length" in run("--map=map", "--queries=ends").stdout
    routed = run("--graph=edges", "--nodes=nodes", "--start=c", "--goal=a", "--json")
    assert json.loads(routed.stdout)["nodes"] == ["c", "b", "a"]
    assert "Slide 7 8" in run("--puzzle=1 2 3/4 5 6/_ 7 8").stdout
    assert "0 > 1.5 > 3" in run("--line", "--start=0", "--goal=3", "--step=1.5", "--trace").stdout
