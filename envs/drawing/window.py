"""A window that follows a game."""

from typing import Any

from warboard.engine.game import Game
from warboard.envs.drawing import bitmap, pictures


class Window:
    """Shows each position that it is given. Where no window can open, it prints them."""

    def __init__(self) -> None:
        self._root: Any = None
        self._label: Any = None
        self._photo: Any = None  # Tk forgets a picture that Python does not hold
        self._tried = False

    def show(self, game: Game) -> None:
        if not self._tried:
            self._tried = True
            self._open(game.ruleset.name)
        if self._root is not None:
            self._paint(game)
        elif self._label is None:  # no screen, rather than a window that the user closed
            print(pictures.text(game), end="\n\n")

    def close(self) -> None:
        self._destroy()
        self._label, self._tried = None, False

    def _open(self, title: str) -> None:
        try:
            import tkinter
        except ImportError:
            return
        try:
            self._root = tkinter.Tk()
        except tkinter.TclError:
            return
        self._root.title(f"Warboard: {title}")
        self._root.protocol("WM_DELETE_WINDOW", self._destroy)
        self._label = tkinter.Label(self._root, borderwidth=0)
        self._label.pack()

    def _paint(self, game: Game) -> None:
        import tkinter

        picture = bitmap.paint(pictures.scene(game))
        data = b"P6 %d %d 255 " % picture.size + picture.tobytes()
        self._photo = tkinter.PhotoImage(master=self._root, data=data, format="ppm")
        self._label.configure(image=self._photo)
        self._root.update()

    def _destroy(self) -> None:
        root, self._root, self._photo = self._root, None, None
        if root is not None:
            root.destroy()
