"""Where torch runs.

Each thread that runs it keeps its own compiled kernels, heap and OpenMP workers. With a thread for each request, memory
grows, and OpenMP, finding more workers than cores, puts them to sleep between operations.
"""

import contextvars
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import wraps
from typing import ParamSpec, TypeVar

import torch

Arguments = ParamSpec("Arguments")
Value = TypeVar("Value")
_NAME = "factrace-models"
_SHARED = ThreadPoolExecutor(1, thread_name_prefix=_NAME)


def on_model_thread(function: Callable[Arguments, Value]) -> Callable[Arguments, Value]:
    """The main thread runs it itself, so that Ctrl-C stops it. All other threads hand it to one."""

    @wraps(function)
    def call(*arguments: Arguments.args, **options: Arguments.kwargs) -> Value:
        caller = threading.current_thread()
        if caller is threading.main_thread() or caller.name.startswith(_NAME):
            return function(*arguments, **options)
        return _SHARED.submit(contextvars.copy_context().run, function, *arguments, **options).result()

    return call


def forward_pass(function: Callable[Arguments, Value]) -> Callable[Arguments, Value]:
    return on_model_thread(torch.inference_mode()(function))
