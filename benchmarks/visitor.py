"""A visitor without a browser: it speaks Streamlit's websocket protocol, so that one machine can play a whole room."""

import asyncio
import json
import time
import uuid
from urllib.parse import parse_qsl

import requests
import websockets
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from streamlit.proto.WidgetStates_pb2 import WidgetState


class Visitor:
    def __init__(self, address: str) -> None:
        self.address, self.page, self.query = address, "", ""
        self.widgets: dict[str, str] = {}  # key -> id
        self.fragments: dict[str, str] = {}  # id -> the fragment that it reruns, if any
        self.alerts: list[str] = []
        self.token, self.serial = "", 0

    async def arrive(self, page: str = "", query: str = "") -> "Visitor":
        url = self.address.replace("http", "ws") + "/_stcore/stream"
        self.socket = await websockets.connect(url, max_size=None, compression=None, proxy=None, open_timeout=60)
        await self.open(page, query)
        return self

    async def leave(self) -> None:
        await self.socket.close()

    async def open(self, page: str, query: str = "") -> float:
        """After the first page, a link is reported as the tab's script reports Back and Forward."""
        self.page, self.query = page, query
        if not (self.token and query):
            return await self._rerun()
        self.serial += 1
        address = {"page": page, "query": dict(parse_qsl(query))}
        report = {"to": self.token, "serial": self.serial, "address": address, "memory": None}
        return await self._rerun(
            WidgetState(id=self.widgets["tab-listener"], json_value=json.dumps({"report": report}))
        )

    async def choose(self, key: str, shown: str) -> float:
        """Move a slider, or press a view's button."""
        state = WidgetState(id=self.widgets[key])
        state.string_array_value.data.append(shown)
        return await self._rerun(state)

    async def upload(self, data: bytes) -> float:
        file_id = str(uuid.uuid4())
        with requests.Session() as http:
            http.trust_env = False
            url = f"{self.address}/_stcore/upload_file/{self.session}/{file_id}"
            (await asyncio.to_thread(http.put, url, files={"file": ("table.csv", data)})).raise_for_status()
        state = WidgetState(id=self.widgets["table"])
        state.file_uploader_state_value.uploaded_file_info.add(file_id=file_id, name="table.csv", size=len(data))
        return await self._rerun(state)

    async def _rerun(self, *states: WidgetState) -> float:
        """Seconds until the whole page has arrived."""
        request, began, self.alerts = BackMsg(), time.perf_counter(), []
        request.rerun_script.page_name, request.rerun_script.query_string = self.page, self.query
        request.rerun_script.widget_states.widgets.extend(states)
        request.rerun_script.fragment_id = self.fragments[states[0].id] if states else ""
        await self.socket.send(request.SerializeToString())
        while True:
            message = ForwardMsg.FromString(await asyncio.wait_for(self.socket.recv(), 120))
            kind = message.WhichOneof("type")
            if kind == "script_finished" and message.script_finished != ForwardMsg.FINISHED_EARLY_FOR_RERUN:
                return time.perf_counter() - began
            if kind == "new_session":
                self.session = message.new_session.initialize.session_id
            elif kind == "page_info_changed":
                self.query = message.page_info_changed.query_string
            elif kind == "delta" and (name := message.delta.new_element.WhichOneof("type")):
                element = getattr(message.delta.new_element, name)
                assert name != "exception", "the page showed an exception"
                self.alerts += [element.body] if name == "alert" else []
                if id := getattr(element, "id", ""):
                    key = id.split("-", 2)[-1].partition("--")[0]
                    self.widgets[key], self.fragments[id] = id, message.delta.fragment_id
                    if key == "tab-answer":
                        self.token = json.loads(element.json)["memory"]["token"]
